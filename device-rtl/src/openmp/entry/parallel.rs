//! Parallel regions, and the constructs that synchronize their threads.

use core::ffi::c_void;

use crate::abi::{Argument, Ident, Region, RegionFlags, WrapperFn};
use crate::arch::{Gpu, Hardware, atomic};
use crate::openmp::parallel::{self, workers};
use crate::openmp::state::team;
use crate::openmp::sync;

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_global_thread_num(_location: *const Ident) -> u32 {
    Hardware::thread()
}

/// `num_threads` is -1 without the clause. clang 22 never passes `proc_bind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_parallel_60(
    location: *const Ident,
    _thread: i32,
    condition: i32,
    num_threads: i32,
    _proc_bind: i32,
    body: *const c_void,
    wrapper: Option<WrapperFn>,
    arguments: *const Argument,
    count: usize,
    flags: RegionFlags,
) {
    checked!(unsafe { crate::debug::thread::at(location) });
    checked!(crate::debug::report::ensure(
        num_threads > 0 || num_threads == -1 || condition == 0,
        c"num_threads is not positive",
    ));
    let wanted = if condition == 0 { 1 } else { num_threads };
    let region = Region {
        body,
        flags,
        wrapper,
        arguments,
        count,
    };
    unsafe { parallel::run(region, (wanted > 0).then_some(wanted as u32)) }
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_get_shared_variables(arguments: &mut *mut Argument) {
    *arguments = workers::arguments();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_barrier(location: *const Ident, _thread: i32) {
    checked!(let _previous = unsafe { crate::debug::checks::await_barrier(location) });
    unsafe { sync::barrier() }
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_flush(_location: *const Ident) {
    atomic::device::fence();
}

/// Thread 0 takes every `single`, which needs no shared state. The compiler adds the barrier.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_single(_location: *const Ident, _thread: i32) -> i32 {
    (team::member().id == 0).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_master(_location: *const Ident, _thread: i32) -> i32 {
    (team::member().id == 0).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_masked(_location: *const Ident, _thread: i32, filter: u32) -> i32 {
    (team::member().id == filter).into()
}

// Those three hold nothing that needs giving back.

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_end_single(_location: *const Ident, _thread: i32) {}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_end_master(_location: *const Ident, _thread: i32) {}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_end_masked(_location: *const Ident, _thread: i32) {}
