//! A kernel's start and end, and what the plugin builds the code between them from.

use crate::abi::{KernelEnvironment, LaunchEnvironment};
use crate::arch::{self, Gpu, Hardware, facts};
use crate::openmp::kernel;

/// Returns -1 in the threads that run the kernel's code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_target_init(
    kernel: &KernelEnvironment,
    launch: *mut LaunchEnvironment,
) -> i32 {
    -i32::from(unsafe { kernel::start(kernel, launch) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_target_deinit() {
    unsafe { kernel::finish() }
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_get_hardware_thread_id_in_block() -> u32 {
    Hardware::thread()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_get_hardware_num_threads_in_block() -> u32 {
    Hardware::block_size()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_get_warp_size() -> u32 {
    arch::threads_per_warp()
}

/// The plugin starts a bare kernel with this, if it shares functions that ask for its facts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_start_bare() {
    unsafe { facts::publish(None) }
}

/// In a converted kernel, orders thread 0's sequential code with the other threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_sync_block() {
    unsafe { Hardware::sync_block_aligned() }
}
