//! The device's heap: the driver's where it has one, else an arena in the image.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::{Granule, granules_for};
use crate::arch::{Gpu, Hardware, atomic};
use crate::logic::arena::{self, Bitmap};

const ARENA_BYTES: usize = 16 << 20;
const GRANULES: usize = ARENA_BYTES / size_of::<Granule>();

static mut ARENA: [Granule; GRANULES] = [Granule([0; _]); GRANULES];
static mut TAKEN: [u64; Taken::WORDS] = [0; _];

struct Taken;

impl Taken {
    fn word(index: usize) -> *mut u64 {
        (&raw mut TAKEN).cast::<u64>().wrapping_add(index)
    }
}

impl Bitmap for Taken {
    const WORDS: usize = GRANULES / u64::BITS as usize;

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

/// Returns a block aligned to 16 bytes, or null if there is no room.
pub fn allocate(bytes: usize) -> *mut c_void {
    if let Some(heap) = Hardware::DRIVER_HEAP {
        // SAFETY: any size may be asked for.
        return unsafe { (heap.allocate)(bytes.max(1)) };
    }
    let seed = Hardware::block() * Hardware::block_size() + Hardware::thread();
    let Some(first) = arena::claim(&Taken, granules_for(bytes), seed as usize) else {
        return null_mut();
    };
    // Pairs with the release in `free`, so the last owner's accesses come before the caller's.
    atomic::device::acquire();
    (&raw mut ARENA)
        .cast::<Granule>()
        .wrapping_add(first)
        .cast()
}

/// # Safety
/// `allocate` returned `block` for as many `bytes`, and nothing uses it again.
pub unsafe fn free(block: *mut c_void, bytes: usize) {
    if let Some(heap) = Hardware::DRIVER_HEAP {
        // SAFETY: the caller's promise.
        return unsafe { (heap.free)(block) };
    }
    let first = (block.addr() - (&raw mut ARENA).addr()) / size_of::<Granule>();
    // Pairs with the acquire in `allocate`.
    atomic::device::release();
    arena::release(&Taken, first, granules_for(bytes));
}
