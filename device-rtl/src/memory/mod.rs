//! Memory that other threads can reach, which a thread's own stack is not.

pub mod aligned;
pub mod allocator;
mod arena;
pub mod default_allocator;
pub mod heap;
mod pool;
pub mod shared_stack;
pub mod sized;
pub mod threadprivate;

use core::ffi::c_void;

pub use crate::logic::stack_slice::GRANULE;
use crate::state::started;

// Those that the program gets: the driver's, the runtime's or its own C library's.
unsafe extern "C" {
    pub safe fn malloc(bytes: usize) -> *mut c_void;
    pub fn free(block: *mut c_void);
}

/// The unit of all allocators.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Granule([u8; GRANULE]);

/// Returns how many granules hold `bytes`. An empty block takes one, to have its own address.
fn granules_for(bytes: usize) -> usize {
    bytes.div_ceil(size_of::<Granule>()).max(1)
}

/// Clears `bytes` bytes of `block`, unless that is null, and returns it.
///
/// # Safety
/// They are the caller's, and are aligned to a granule.
pub unsafe fn zeroed(block: *mut c_void, bytes: usize) -> *mut c_void {
    if !block.is_null() {
        // SAFETY: the caller's promise. The alignment lets the compiler use wide stores.
        unsafe {
            core::hint::assert_unchecked(block.addr().is_multiple_of(GRANULE));
            block.write_bytes(0, bytes);
        }
    }
    block
}

/// # Safety
/// Each thread that runs user code calls this at the kernel's start, and a barrier follows.
#[inline(always)]
pub unsafe fn init(most_threads: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        default_allocator::init(most_threads);
        shared_stack::init();
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    // SAFETY: the caller's promise.
    unsafe {
        started::sign();
        pool::init();
        shared_stack::init_block();
        default_allocator::init_block();
    }
}
