//! Finding a function of `declare target indirect` by its address on the host.

use core::ffi::c_void;

use crate::openmp::state::launch;

/// libomptarget's table has these, in the order of the host's addresses.
#[repr(C)]
struct Pair {
    host: *mut c_void,
    device: *mut c_void,
}

/// Returns any other address as it is.
#[unsafe(no_mangle)]
pub extern "C" fn __llvm_omp_indirect_call_lookup(address: *mut c_void) -> *mut c_void {
    let device = launch::device();
    let (mut low, mut high) = (0, device.indirect_call_table_size as usize);
    while low < high {
        let middle = (low + high) / 2;
        let pair = unsafe { &*(device.indirect_call_table as *const Pair).add(middle) };
        match pair.host {
            host if host == address => return pair.device,
            host if host < address => low = middle + 1,
            _ => high = middle,
        }
    }
    address
}
