//! Local variables that other threads may see. The plugin gives most of them a fixed place instead.

use core::ffi::c_void;

use crate::openmp::memory::shared_stack;

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
pub extern "C" fn __kmpc_alloc_shared(bytes: usize) -> *mut c_void {
    shared_stack::push(bytes)
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
pub unsafe extern "C" fn __kmpc_free_shared(block: *mut c_void, bytes: usize) {
    unsafe { shared_stack::pop(block, bytes) }
}
