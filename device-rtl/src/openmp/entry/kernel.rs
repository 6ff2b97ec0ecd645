//! Kernel start and end, and what OpenMPOpt builds its own worker loops and guards from.
//!
//! The pass may add calls to these at link time, when only what is reachable has survived. The
//! worker loop here keeps them reachable, and `noinline` keeps them whole until the pass has
//! seen them, which then removes the attribute.

use crate::abi::{Ident, KernelEnvironment, LaunchEnvironment, WrapperFn};
use crate::arch::{self, Gpu, Hardware};
use crate::openmp::kernel::{self, Role};
use crate::openmp::parallel::workers;
use crate::openmp::state::task;
use crate::openmp::sync;

/// Returns -1 in the threads that run the kernel's code.
///
/// OpenMPOpt's worker loop takes the others whose result is below the number of workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_target_init(
    kernel: &KernelEnvironment,
    launch: *mut LaunchEnvironment,
) -> i32 {
    match unsafe { kernel::start(kernel, launch) } {
        Role::RunsKernel => -1,
        Role::Spare => i32::MAX,
        Role::Worker => {
            if kernel.configuration.use_generic_state_machine != 0 {
                unsafe { worker_loop(kernel.ident) };
            }
            Hardware::thread() as i32
        }
    }
}

#[inline(always)]
unsafe fn worker_loop(location: *const Ident) {
    let thread = Hardware::thread();
    let mut work = None;
    // True of every worker. It is the test that OpenMPOpt's loop makes, with the same calls.
    while thread + __kmpc_get_warp_size() < __kmpc_get_hardware_num_threads_in_block() {
        unsafe {
            __kmpc_barrier_simple_generic(location, 0);
            let in_team = __kmpc_kernel_parallel(&mut work);
            let Some(work) = work else { return };
            if in_team {
                work(0, thread as i32);
                __kmpc_kernel_end_parallel();
            }
            __kmpc_barrier_simple_generic(location, 0);
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_target_deinit() {
    unsafe { kernel::finish() }
}

/// Stores the posted work, and returns true if the caller is to run it.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_kernel_parallel(work: &mut Option<WrapperFn>) -> bool {
    let in_team;
    (*work, in_team) = unsafe { workers::posted() };
    in_team
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_kernel_end_parallel() {
    unsafe { sync::end_region() };
    if task::may_be_in_team() {
        task::end_implicit(core::ptr::null_mut());
    }
    checked!(unsafe { crate::debug::region::part() });
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_barrier_simple_generic(_location: *const Ident, _thread: i32) {
    unsafe { Hardware::sync_block() }
}

/// Ends a guard around a write by thread 0.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_barrier_simple_spmd(_location: *const Ident, _thread: i32) {
    unsafe { Hardware::sync_block_aligned() }
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_get_hardware_thread_id_in_block() -> u32 {
    unsafe { sync::before_guard() };
    Hardware::thread()
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub extern "C" fn __kmpc_get_hardware_num_threads_in_block() -> u32 {
    Hardware::block_volume()
}

#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub extern "C" fn __kmpc_get_warp_size() -> u32 {
    arch::threads_per_warp()
}
