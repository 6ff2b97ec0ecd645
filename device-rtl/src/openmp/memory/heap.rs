//! The runtime's heap: an arena in the image, and past that the driver's heap if there is one.
//!
//! Each resident thread may need a block, and a large GPU has 300,000. A driver's heap is too small
//! for that unless the user raises it. The link drops the arena from a program that cannot reach it.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::arena::{self, Arena};
use super::bitmap::{Bitmap, WORD};
use super::{Granule, granules_for};
use crate::arch::{self, Gpu, Hardware, atomic, global};
use crate::common::peers;

const ARENA_BYTES: usize = 256 << 20;
const GRANULES: usize = ARENA_BYTES / size_of::<Granule>();
const WORDS: usize = GRANULES / WORD;

/// Warps search from this many places. They start within a quarter of the arena, which keeps the
/// rest free for huge blocks.
const HOMES: usize = 256;

global! {
    static ARENA: [Granule; GRANULES];
    static TAKEN_GRANULES: [u64; WORDS];
    /// How many words past each home the last small block was found, and the last large one.
    static PROGRESS: [[u32; 2]; HOMES];
}

/// A bitmap in global memory.
pub trait Words {
    const COUNT: usize;

    fn first() -> *mut u64;

    fn word(index: usize) -> *mut u64 {
        Self::first().wrapping_add(index)
    }
}

struct Taken;

impl Words for Taken {
    const COUNT: usize = WORDS;

    fn first() -> *mut u64 {
        TAKEN_GRANULES.as_ptr().cast()
    }
}

impl<T: Words> Bitmap for T {
    const WORDS: usize = T::COUNT;

    fn load(&self, word: usize) -> u64 {
        // SAFETY: `arena` stays below `WORDS`, and every access is atomic.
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
        (Some(first), _) => unsafe { ARENA.as_ptr().cast::<Granule>().add(first).cast() },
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
    let origin = home * (WORDS / 4 / HOMES);
    // SAFETY: the entry exists and is only accessed atomically. Any value in it will do.
    unsafe {
        let progress = &raw mut (*PROGRESS.as_ptr())[home][usize::from(granules > WORD)];
        let (peers, before) = (peers::gather(), atomic::device::load(progress));
        let first = arena::claim(&Taken, granules, origin + before as usize);
        let past_home = |first: usize| ((first / WORD).wrapping_sub(origin) % WORDS) as u32;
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
    let first = block.addr().wrapping_sub(ARENA.as_ptr().addr()) / size_of::<Granule>();
    if let Some(driver) = Hardware::DRIVER_HEAP
        && first >= GRANULES
    {
        // SAFETY: the caller's promise.
        return unsafe { (driver.free)(block) };
    }
    checked!(crate::debug::report::ensure(
        first < GRANULES && Taken.load(first / WORD) >> (first % WORD) & 1 == 1,
        c"a block is freed that is not in use",
    ));
    arena::release(&Taken, first as u32, granules_for(bytes) as u32);
}
