//! An arena for the records, which leaves the program's heap as it is in the normal build.

use crate::arch::{Gpu, Hardware, atomic, global};
use crate::common::console;
use crate::openmp::memory::bitmap::{self, WORD};
use crate::openmp::memory::heap::Words;

/// Enough for about half a million resident threads.
const BYTES: usize = 64 << 20;
const WORDS: usize = BYTES / size_of::<Unit>() / WORD;

#[repr(C, align(16))]
struct Unit([u8; 64]);

global! {
    static RECORD_UNITS: [Unit; WORDS * WORD];
    static TAKEN_UNITS: [u64; WORDS];
}

struct Taken;

impl Words for Taken {
    const COUNT: usize = WORDS;

    fn first() -> *mut u64 {
        TAKEN_UNITS.as_ptr().cast()
    }
}

/// Returns null if there is no room.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn allocate(bytes: usize) -> *mut u8 {
    let units = bytes.div_ceil(size_of::<Unit>());
    // Neighbours search from different words.
    let place = (Hardware::block() % 1024 + Hardware::thread() % 64) as usize;
    let first = bitmap::claim(&Taken, units, place * units.div_ceil(WORD));
    // Pairs with the release in `free`.
    atomic::device::acquire();
    let all = RECORD_UNITS.as_ptr().cast::<Unit>();
    first.map_or(core::ptr::null_mut(), |first| {
        all.wrapping_add(first).cast()
    })
}

/// As `allocate`, but stops the kernel if there is no room.
pub fn require<T>(bytes: usize) -> *mut T {
    let block = allocate(bytes);
    if block.is_null() {
        console::fail(c"the checked runtime has no room for more threads: launch fewer teams");
    }
    block.cast()
}

/// Takes back what `allocate` returned for as many `bytes`.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn free(block: *mut u8, bytes: usize) {
    let first = (block.addr() - RECORD_UNITS.as_ptr().addr()) / size_of::<Unit>();
    atomic::device::release();
    bitmap::release(&Taken, first, bytes.div_ceil(size_of::<Unit>()));
}
