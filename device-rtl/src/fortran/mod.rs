//! The part of flang's library that everyday statements in a kernel need.

pub mod array;
pub mod assign;
pub mod print;

use core::ffi::c_void;

use crate::arch::{Gpu, Hardware};

/// Returns a block that flang's own code may `free`.
pub fn allocate(bytes: usize) -> *mut u8 {
    let block: *mut c_void = crate::memory::malloc(bytes.max(1));
    if block.is_null() {
        Hardware::fail(c"a Fortran statement found no room on the heap");
    }
    block.cast()
}
