//! The data-sharing stack: local variables that other threads may see.
//!
//! Each thread pushes on its own slice of shared memory, with no atomics, and goes to the heap
//! for what does not fit. A kernel that has not set up its state uses only the heap.

use core::ffi::c_void;

use super::stack_slice::{GRANULES, OWNERS, Slice};
use super::{Granule, granules_for, heap};
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::{Gpu, Hardware, shared};
use crate::common::console;
use crate::openmp::state::launch;

shared! {
    static STACK: [Granule; GRANULES];
    /// The granules in use in each slice.
    static STACK_TOPS: [u8; OWNERS];
}

fn own_slice() -> Option<Slice> {
    if Hardware::thread() == launch::mode().initial_thread() {
        Some(Slice::INITIAL)
    } else {
        Slice::of(Hardware::thread(), Hardware::block_size())
    }
}

/// # Safety
/// Each thread that runs user code calls this at the kernel's start.
pub unsafe fn init() {
    if !facts::has(Facts::SHARED_STACK) {
        return;
    }
    if let Some(slice) = Slice::of(Hardware::thread(), Hardware::block_size()) {
        // SAFETY: only its owner touches a top.
        unsafe { STACK_TOPS.at(slice.owner).set(0) }
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start.
pub unsafe fn init_block() {
    if !facts::has(Facts::SHARED_STACK) {
        return;
    }
    // SAFETY: only its owner touches a top.
    unsafe { STACK_TOPS.at(Slice::INITIAL.owner).set(0) }
}

/// Returns a block aligned to 16 bytes.
pub fn push(bytes: usize) -> *mut c_void {
    if facts::has(Facts::SHARED_STACK)
        && let Some(slice) = own_slice()
    {
        // SAFETY: only its owner touches a slice or its top, which `init` has set.
        unsafe {
            let top = STACK_TOPS.at(slice.owner);
            let used = top.get();
            let wanted = usize::from(used) + granules_for(bytes);
            if wanted <= slice.length as usize {
                top.set(wanted as u8);
                return STACK.at(slice.start + u32::from(used)).as_ptr().cast();
            }
        }
    }
    let block = heap::allocate(bytes);
    if block.is_null() {
        console::fail(c"the heap has no room for a shared variable: launch fewer threads");
    }
    block
}

/// # Safety
/// `block` is the latest of the caller's live blocks, and `push` returned it for as many `bytes`.
pub unsafe fn pop(block: *mut c_void, bytes: usize) {
    let granule = block.addr().wrapping_sub(STACK.as_ptr().addr()) / size_of::<Granule>();
    // SAFETY: a block inside the stack is in the caller's slice, and any other is the heap's.
    unsafe {
        checked!(if granule < GRANULES {
            let top = |slice: Slice| slice.start + u32::from(STACK_TOPS.at(slice.owner).get());
            crate::debug::report::ensure(
                own_slice().map(top) == Some((granule + granules_for(bytes)) as u32),
                c"a shared variable is freed out of order, by another thread or with another size",
            );
        });
        match (granule < GRANULES).then(own_slice).flatten() {
            Some(slice) => STACK_TOPS
                .at(slice.owner)
                .set((granule as u32 - slice.start) as u8),
            None => heap::free(block, bytes),
        }
    }
}
