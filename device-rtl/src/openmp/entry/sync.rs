//! `critical`, `copyprivate`, `threadprivate` and cancellation.

use core::ffi::c_void;

use crate::abi::{CopyFn, Ident};
use crate::arch::host;
use crate::common::turns;
use crate::openmp::memory::threadprivate;
use crate::openmp::sync::broadcast::broadcast;
use crate::openmp::sync::cancel::{self, Construct};
use crate::openmp::sync::lock::Lock;
use crate::openmp::task::{Task, group, run};

#[inline(always)]
unsafe fn enter_critical(location: *const Ident, name: Lock) {
    checked!(unsafe {
        crate::debug::thread::at(location);
        let message = c"a critical construct is inside another of the same name";
        crate::debug::checks::holds(Lock(name.0), false, message);
    });
    in_state!(WaitCritical, name.0);
    unsafe { name.take() };
    turns::count_critical(1);
}

/// clang lets one lane of a warp in at a time. All teams share `name`, and so exclude each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_critical(location: *const Ident, _thread: i32, name: Lock) {
    unsafe { enter_critical(location, name) }
}

/// A hint changes nothing: there is one kind of lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_critical_with_hint(
    location: *const Ident,
    _thread: i32,
    name: Lock,
    _hint: u32,
) {
    unsafe { enter_critical(location, name) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_end_critical(_location: *const Ident, _thread: i32, name: Lock) {
    turns::count_critical(-1);
    unsafe { name.give_back() }
}

/// `size` is that of the list, which has a pointer to each variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_copyprivate(
    location: *const Ident,
    _thread: i32,
    size: usize,
    list: *mut *mut c_void,
    copy: CopyFn,
    is_source: i32,
) {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitBarrierImplementation);
    unsafe { broadcast(list, size / size_of::<usize>(), copy, is_source != 0) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_threadprivate_cached(
    _location: *const Ident,
    _thread: i32,
    original: *const c_void,
    bytes: usize,
    _cache: *mut c_void,
) -> *mut c_void {
    unsafe { threadprivate::copy_of(original, bytes) }
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_cancel(
    _location: *const Ident,
    _thread: i32,
    construct: Construct,
) -> i32 {
    if !host::allows_cancellation() {
        return 0;
    }
    if construct == Construct::Taskgroup {
        group::cancel();
        return 1;
    }
    cancel::cancel(construct).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_cancellationpoint(
    _location: *const Ident,
    _thread: i32,
    construct: Construct,
) -> i32 {
    match construct {
        Construct::Taskgroup => Task::current().is_some_and(run::discards).into(),
        _ => cancel::check(construct).into(),
    }
}

/// A barrier that is also a cancellation point of the region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_cancel_barrier(location: *const Ident, _thread: i32) -> i32 {
    checked!(let _previous = unsafe { crate::debug::checks::await_barrier(location) });
    unsafe { crate::openmp::sync::barrier() };
    cancel::check(Construct::Parallel).into()
}
