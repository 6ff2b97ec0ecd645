//! The parts of C's heap that the driver lacks.

use core::ffi::c_void;
use core::ptr::null_mut;

use crate::arch::{Gpu, Hardware};
use crate::libc::sized;
use crate::openmp::memory::{self, GRANULE};

#[unsafe(no_mangle)]
pub extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    unsafe { memory::zeroed(memory::malloc(bytes), bytes) }
}

/// A driver's `free` takes only its own blocks, so there a greater alignment gives null.
#[unsafe(no_mangle)]
pub extern "C" fn aligned_alloc(alignment: usize, bytes: usize) -> *mut c_void {
    match alignment {
        _ if !alignment.is_power_of_two() => null_mut(),
        ..=GRANULE => memory::malloc(bytes),
        _ if Hardware::DRIVER_HEAP.is_some() => null_mut(),
        _ => sized::allocate(alignment, bytes),
    }
}

crate::arch::without_driver_library! {
    #[unsafe(no_mangle)]
    pub extern "C" fn malloc(bytes: usize) -> *mut c_void {
        sized::allocate(GRANULE, bytes)
    }

    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn free(block: *mut c_void) {
        if !block.is_null() {
            unsafe { sized::free(block) }
        }
    }

    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn realloc(old: *mut c_void, bytes: usize) -> *mut c_void {
        let new = sized::allocate(GRANULE, bytes);
        if !new.is_null() && !old.is_null() {
            unsafe {
                new.copy_from_nonoverlapping(old, bytes.min(sized::size(old)));
                sized::free(old);
            }
        }
        new
    }
}
