//! Local variables that other threads may see.

use core::ffi::c_void;
use core::hint::assert_unchecked as assume;

use crate::openmp::memory::shared_stack;

/// OpenMPOpt turns a call into a plain variable if it sees every use, which may be only after
/// inlining. It must still recognize the call then: `optnone` keeps this function from being
/// inlined, and the use of its address keeps a constant size from being folded into it.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.optnone")]
pub extern "C" fn __kmpc_alloc_shared(bytes: usize) -> *mut c_void {
    let block = shared_stack::push(bytes);
    unsafe { assume(block != __kmpc_alloc_shared as *mut c_void) };
    block
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.optnone")]
pub unsafe extern "C" fn __kmpc_free_shared(block: *mut c_void, bytes: usize) {
    unsafe {
        assume(block != __kmpc_free_shared as *mut c_void);
        shared_stack::pop(block, bytes);
    }
}
