//! Low-latency memory: a small arena in shared memory, which lasts as long as its block.

use core::ffi::c_void;

use super::Granule;
use super::arena::{self, Arena};
use super::bitmap::{Bitmap, WORD};
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::{atomic, shared};

const GRANULES: usize = 4096 / size_of::<Granule>();

shared! {
    static POOL: [Granule; GRANULES];
    static POOL_TAKEN: [u64; Taken::WORDS];
}

struct Taken;

impl Taken {
    const WORDS: usize = GRANULES / WORD;

    fn word(index: usize) -> *mut u64 {
        POOL_TAKEN.as_ptr().cast::<u64>().wrapping_add(index)
    }
}

impl Bitmap for Taken {
    fn words(&self) -> usize {
        Self::WORDS
    }

    fn load(&self, word: usize) -> u64 {
        // SAFETY: `arena` stays below `WORDS`, and after `init` every access is atomic.
        unsafe { atomic::block::load(Self::word(word)) }
    }

    fn set(&self, word: usize, bits: u64) -> u64 {
        // SAFETY: as in `load`.
        unsafe { atomic::block::or(Self::word(word), bits) }
    }

    fn clear(&self, word: usize, bits: u64) {
        // SAFETY: as in `load`.
        unsafe { atomic::block::and(Self::word(word), !bits) };
    }
}

impl Arena for Taken {
    fn acquire(&self) {
        atomic::block::acquire();
    }

    fn release(&self) {
        atomic::block::release();
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    if !facts::has(Facts::ALLOCATORS) {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe { POOL_TAKEN.set([0; _]) }
}

/// Returns the number and the address of the first of so many granules, if there is room.
pub fn claim(granules: usize) -> Option<(u16, *mut c_void)> {
    if granules > GRANULES || !facts::has(Facts::ALLOCATORS) {
        return None;
    }
    let first = arena::claim(&Taken, granules, 0)?;
    // SAFETY: the granule exists.
    Some((
        first as u16,
        unsafe { POOL.at(first as u32) }.as_ptr().cast(),
    ))
}

/// It takes no address, so that a kernel which only might free such a block has no pool.
pub fn release(first: u16, granules: usize) {
    arena::release(&Taken, first.into(), granules as u32);
}
