//! What a program owes the runtime at barriers and locks.

use core::ffi::CStr;

use super::report::{ensure, trace};
use super::thread;
use crate::abi::Ident;
use crate::abi::debug::State;
use crate::arch::{atomic, shared};
use crate::openmp::sync::lock::{Lock, Owner};

shared! {
    /// The location of the team's barrier, or 0 until a thread has come. Barriers take them in turn.
    static BARRIER_LOCATIONS: [u64; 2];
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub(super) unsafe fn init() {
    // SAFETY: the caller's promise.
    unsafe { BARRIER_LOCATIONS.set([0; 2]) }
}

/// Has the caller wait at the barrier of `location`, until the result is dropped.
///
/// # Safety
/// `location` is null or the compiler's.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn await_barrier(location: *const Ident) -> thread::Previous {
    // SAFETY: the caller's promise.
    let flags = unsafe {
        thread::at(location);
        location.as_ref().map_or(0, |location| location.flags)
    };
    trace(c"a barrier is reached");
    let state = match flags & Ident::IMPLICIT_BARRIER {
        0 => State::WaitBarrierExplicit,
        _ => State::WaitBarrierImplicitWorkshare,
    };
    thread::enter(state, None)
}

/// Stops the kernel if the team's threads have come to different barriers of the program's.
///
/// # Safety
/// The caller is about to arrive at a barrier of the active team, which has this `parity`.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn same_barrier(parity: bool, is_cancelled: bool) {
    // SAFETY: every access is atomic. No thread is at the next barrier before the caller arrives.
    unsafe {
        let place = |parity: bool| BARRIER_LOCATIONS.at(parity.into()).as_ptr();
        atomic::block::swap(place(!parity), 0);
        let (state, own) = ((*thread::own()).state, (*thread::own()).location);
        let is_programs = state == State::WaitBarrierExplicit as u32
            || state == State::WaitBarrierImplicitWorkshare as u32;
        if is_programs && !is_cancelled {
            let other = atomic::block::swap(place(parity), own);
            let message = c"other threads of the team miss this barrier, and wait at another";
            ensure(other == 0 || other == own, message);
        }
    }
}

/// Stops the kernel with `message` unless the caller's holding `lock` is as `expected`.
///
/// # Safety
/// `lock` has been initialized.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn holds(lock: Lock<true>, expected: bool, message: &'static CStr) {
    // SAFETY: the caller's promise.
    let holder = unsafe { lock.holder() };
    ensure((holder == Owner::thread()) == expected, message);
}
