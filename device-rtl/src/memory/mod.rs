//! Memory that other threads can reach, which a thread's own stack is not.

pub mod aligned;
pub mod heap;
pub mod shared_stack;
pub mod threadprivate;

use core::ffi::c_void;

// Those that the program gets: the driver's, the runtime's or its own C library's.
unsafe extern "C" {
    pub safe fn malloc(bytes: usize) -> *mut c_void;
    pub fn free(block: *mut c_void);
}

/// The unit of both allocators.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Granule([u8; crate::logic::stack_slice::GRANULE]);

/// Returns how many granules hold `bytes`. An empty block takes one, to have its own address.
fn granules_for(bytes: usize) -> usize {
    bytes.div_ceil(size_of::<Granule>()).max(1)
}
