//! Initialization of a C++ static local by one thread of the GPU.

use crate::arch::{Gpu, Hardware, atomic};
use crate::common::peers;

/// The compiler's zeroed guard variable. It tests the first byte itself before it calls.
#[repr(C)]
pub struct Guard {
    done: u32,
    claimed: u32,
}

/// Returns true if the caller is to initialize the variable, and else waits for whoever does.
///
/// # Safety
/// Lanes that make the call together pass the same guard.
pub unsafe fn begin(guard: *mut Guard) -> bool {
    // SAFETY: the guard is only accessed atomically.
    unsafe {
        let peers = peers::gather();
        let is_ours = peers.once(|| atomic::device::swap(&raw mut (*guard).claimed, 1).into()) == 0;
        let won = is_ours && peers.is_first();
        // In lockstep the winner could not go on while its neighbours waited here. They wait for
        // it at the end of the branch that it takes next.
        if !(won || is_ours && Hardware::LOCKSTEP) {
            while atomic::device::load(&raw const (*guard).done) == 0 {
                Hardware::pause();
            }
            // Pairs with the fence in `end`.
            atomic::device::acquire();
        }
        won
    }
}

/// # Safety
/// `begin` returned true to the caller.
pub unsafe fn end(guard: *mut Guard) {
    // More than a release, so that the compiler cannot forward the new value past it. It would
    // then move the neighbours' load of that value to before the end of the branch.
    atomic::device::fence();
    // SAFETY: the guard is only accessed atomically.
    unsafe { atomic::device::store(&raw mut (*guard).done, 1) };
}
