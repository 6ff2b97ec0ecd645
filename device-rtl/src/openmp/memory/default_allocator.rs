//! The allocator that a null handle stands for. Each thread of a region has its own.
//!
//! Zero means that none was set. A kernel that uses no allocator keeps none of this.

use super::allocator;
use crate::abi::allocator::{Handle, handle};
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::shared;
use crate::common::console;
use crate::openmp::state::level::is_initial_task;
use crate::openmp::state::per_thread::per_thread;

shared! {
    /// That of the block's initial task, which its regions inherit. It is wider than an entry for
    /// the reason that the initial settings are in halves.
    static INITIAL_ALLOCATOR: u32;
}

per_thread! {
    fn of_thread() -> u16 = OWN_ALLOCATORS, MORE_OWN_ALLOCATORS;
}

/// # Safety
/// Each thread that runs user code calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    if !are_kept() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        of_thread().set(0);
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    if !are_kept() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        INITIAL_ALLOCATOR.set(0);
    }
}

fn are_kept() -> bool {
    facts::has(Facts::ALLOCATORS)
}

/// Each thread calls this as it enters the outermost region.
pub fn inherit() {
    restore(0);
}

/// Returns the caller's entry as it is, for `restore` after a nested region.
pub fn own() -> u16 {
    if are_kept() {
        // SAFETY: only its thread touches an entry, which `init` has set.
        unsafe { of_thread().get() }
    } else {
        0
    }
}

pub fn restore(entry: u16) {
    if are_kept() {
        // SAFETY: only its thread touches an entry.
        unsafe { of_thread().set(entry) }
    }
}

#[inline(always)]
pub fn get() -> Handle {
    if !are_kept() {
        return handle::DEFAULT;
    }
    let own = if is_initial_task() { 0 } else { own() };
    // SAFETY: the initial task's changes only while no region runs.
    match (own.into(), unsafe { INITIAL_ALLOCATOR.get() }) {
        (0, 0) => handle::DEFAULT,
        (0, allocator) | (allocator, _) => allocator as Handle,
    }
}

pub fn set(allocator: Handle) {
    if !facts::has_state() {
        console::fail(c"a bare kernel or a constructor cannot call omp_set_default_allocator");
    }
    match allocator::checked(allocator) {
        // SAFETY: as in `get`.
        allocator if is_initial_task() => unsafe { INITIAL_ALLOCATOR.set(allocator.into()) },
        allocator => restore(allocator),
    }
}
