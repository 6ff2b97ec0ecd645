//! Memory for allocatable variables, temporaries and statements.

use core::ffi::c_void;

use crate::common::console;

/// Returns a block that flang's own code may `free`.
pub fn allocate(bytes: usize) -> *mut u8 {
    let block: *mut c_void = crate::openmp::memory::malloc(bytes.max(1));
    if block.is_null() {
        console::fail(c"a Fortran statement found no room on the heap");
    }
    block.cast()
}
