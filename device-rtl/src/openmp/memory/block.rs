//! What all allocators have in common, and C's heap, on which some of them stand.

use core::ffi::c_void;

use super::GRANULE;

// Those that the program gets: the driver's, the runtime's or its own C library's.
unsafe extern "C" {
    pub safe fn malloc(bytes: usize) -> *mut c_void;
    pub fn free(block: *mut c_void);
}

/// The unit of all allocators.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Granule([u8; GRANULE]);

/// Returns how many granules hold `bytes`. An empty block takes one, to have its own address.
pub(super) fn granules_for(bytes: usize) -> usize {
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
