//! The runtime's heap: an arena that the host provides, and past that the driver's heap if there is one.
//!
//! Each resident thread may need a block, and a large GPU has 300,000. A driver's heap is too small
//! for that unless the user raises it. A program that cannot reach the arena gets none.

use core::ffi::c_void;
use core::ptr::{null_mut, with_exposed_provenance_mut};

use static_assertions::const_assert_eq;

use super::arena::{self, Arena};
use super::bitmap::{Bitmap, WORD};
use super::{Granule, granules_for};
use crate::abi::setup::Heap;
use crate::arch::{self, Gpu, Hardware, atomic, global, host};
use crate::common::peers;

const_assert_eq!(WORD * size_of::<Granule>(), Heap::BYTES_PER_WORD);

/// Warps search from this many places. They start within a quarter of the arena, which keeps the
/// rest free for huge blocks.
const HOMES: usize = 256;

global! {
    /// How many words past each home the last small block was found, and the last large one.
    static PROGRESS: [[u32; 2]; HOMES];
}

fn granules() -> *mut Granule {
    with_exposed_provenance_mut(host::heap().start as usize)
}

/// A bitmap in global memory.
pub trait Words {
    /// The number of words, unless only `count` knows it.
    const COUNT: usize = 0;

    fn count() -> usize {
        Self::COUNT
    }

    fn first() -> *mut u64;

    fn word(index: usize) -> *mut u64 {
        Self::first().wrapping_add(index)
    }
}

struct Taken;

impl Words for Taken {
    fn count() -> usize {
        host::heap().words as usize
    }

    fn first() -> *mut u64 {
        granules().wrapping_add(Self::count() * WORD).cast()
    }
}

impl<T: Words> Bitmap for T {
    fn words(&self) -> usize {
        T::count()
    }

    fn load(&self, word: usize) -> u64 {
        // SAFETY: `arena` stays below `words`, and every access is atomic.
        unsafe { atomic::device::load(Self::word(word)) }
    }

    fn set(&self, word: usize, bits: u64) -> u64 {
        // SAFETY: as in `load`.
        unsafe { atomic::device::or(Self::word(word), bits) }
    }

    fn clear(&self, word: usize, bits: u64) {
        // SAFETY: as in `load`.
        unsafe { atomic::device::and(Self::word(word), !bits) };
    }
}

impl Arena for Taken {
    fn acquire(&self) {
        atomic::device::acquire();
    }

    fn release(&self) {
        atomic::device::release();
    }
}

/// Returns a block aligned to 16 bytes, or null if there is no room.
pub fn allocate(bytes: usize) -> *mut c_void {
    match (claim(granules_for(bytes)), Hardware::DRIVER_HEAP) {
        // SAFETY: the arena has that granule.
        (Some(first), _) => unsafe { granules().add(first).cast() },
        // SAFETY: any size may be asked for.
        (None, Some(driver)) => unsafe { (driver.allocate)(bytes.max(1)) },
        (None, None) => null_mut(),
    }
}

/// Returns the first of so many granules of the arena.
#[inline(always)]
fn claim(granules: usize) -> Option<usize> {
    // An odd factor, so that the blocks' first warps take all homes in turn.
    let home = Hardware::block()
        .wrapping_mul(17)
        .wrapping_add(arch::warp()) as usize
        % HOMES;
    let words = Taken::count();
    let origin = home * words / (4 * HOMES);
    // SAFETY: the entry exists and is only accessed atomically. Any value in it will do.
    unsafe {
        let progress = &raw mut (*PROGRESS.as_ptr())[home][usize::from(granules > WORD)];
        let (peers, before) = (peers::gather(), atomic::device::load(progress));
        let first = arena::claim(&Taken, granules, origin + before as usize);
        let past_home = |first: usize| match first / WORD {
            word if word < origin => (word + words - origin) as u32,
            word => (word - origin) as u32,
        };
        let after = first.map_or(before, past_home);
        if peers.is_first() && after != before {
            atomic::device::swap(progress, after);
        }
        first
    }
}

/// # Safety
/// `allocate` returned `block` for as many `bytes`, and nothing uses it again. From the arena, it
/// may also be any granules of such a block.
pub unsafe fn free(block: *mut c_void, bytes: usize) {
    let first = block.addr().wrapping_sub(granules().addr()) / size_of::<Granule>();
    if let Some(driver) = Hardware::DRIVER_HEAP
        && first >= Taken::count() * WORD
    {
        // SAFETY: the caller's promise.
        return unsafe { (driver.free)(block) };
    }
    checked!(crate::debug::report::ensure(
        first < Taken::count() * WORD && Taken.load(first / WORD) >> (first % WORD) & 1 == 1,
        c"a block is freed that is not in use",
    ));
    arena::release(&Taken, first as u32, granules_for(bytes) as u32);
}
