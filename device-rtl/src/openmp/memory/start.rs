//! Sets up the allocators that a block has to itself.

use super::{default_allocator, pool, shared_stack};

/// # Safety
/// Each thread that runs user code calls this at the kernel's start, and a barrier follows.
#[inline(always)]
pub unsafe fn init() {
    // SAFETY: the caller's promise.
    unsafe {
        default_allocator::init();
        shared_stack::init();
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    // SAFETY: the caller's promise.
    unsafe {
        pool::init();
        shared_stack::init_block();
        default_allocator::init_block();
    }
}
