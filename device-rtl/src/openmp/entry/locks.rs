//! The lock routines of `omp.h`. A hint changes nothing: there is one kind of lock.

use crate::arch::{Gpu, Hardware};
#[cfg(feature = "checked")]
use crate::debug::{checks::holds, report::ensure};
use crate::openmp::state::{level, task};
use crate::openmp::sync::lock::{Lock, NestLock, Owner};
use crate::openmp::sync::lockstep;

#[cfg(feature = "checked")]
const NOT_HELD: &core::ffi::CStr = c"a thread unsets a lock that it does not hold";

macro_rules! clears_a_lock {
    ($($name:ident($($hint:ident)?);)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name(lock: &mut u64 $(, $hint: u32)?) {
            *lock = 0;
        }
    )*};
}

clears_a_lock! {
    omp_init_lock();
    omp_init_lock_with_hint(_hint);
    omp_init_nest_lock();
    omp_init_nest_lock_with_hint(_hint);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_destroy_lock(lock: &mut u64) {
    checked!(ensure(
        unsafe { Lock::<true>((&raw mut *lock).cast()).holder() } == 0,
        c"a lock is destroyed while it is held",
    ));
    *lock = 0;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_destroy_nest_lock(lock: &mut u64) {
    unsafe { omp_destroy_lock(lock) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_set_lock(lock: Lock<true>) {
    checked!(unsafe { holds(lock, false, c"a thread sets a lock that it holds already") });
    in_state!(WaitLock, lock.0);
    while !unsafe { lock.try_take() } {
        lockstep::pause_for_thread();
        unsafe { lock.await_free() };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_test_lock(lock: Lock<true>) -> i32 {
    let is_taken = unsafe { lock.try_take() };
    if !is_taken {
        lockstep::pause_for_thread();
    }
    is_taken.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_unset_lock(lock: Lock<true>) {
    checked!(unsafe { holds(lock, true, NOT_HELD) });
    unsafe { lock.give_back() }
}

fn owner() -> Owner {
    Owner {
        word: Owner::thread(),
        rest: level::level() as u16 | task::depth() << 9,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_set_nest_lock(lock: *mut NestLock) {
    in_state!(WaitLock, lock);
    while unsafe { NestLock::try_take(lock, owner()) } == 0 {
        lockstep::pause_for_thread();
        unsafe { Lock::<true>(lock.cast()).await_free() };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_test_nest_lock(lock: *mut NestLock) -> u32 {
    let count = unsafe { NestLock::try_take(lock, owner()) };
    if count == 0 {
        lockstep::pause_for_thread();
    }
    count
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_unset_nest_lock(lock: *mut NestLock) {
    checked!(unsafe { holds(Lock(lock.cast()), true, NOT_HELD) });
    unsafe { NestLock::give_back(lock) }
}

// The plugin calls the next five on AMD. The first is in each loop of the user's that waits. The
// others replace all waits in a region whose lanes take turns.

#[unsafe(no_mangle)]
pub extern "C" fn __lanework_spin() {
    Hardware::pause();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_has_turn(waits: i32) -> i32 {
    unsafe { lockstep::has_turn(waits != 0) }.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_try_lock(lock: Lock<true>) -> i32 {
    unsafe { lock.try_take() }.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_try_to_set_lock(lock: Lock<true>) -> i32 {
    unsafe { !lock.looks_taken() && lock.try_take() }.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_try_nest_lock(lock: *mut NestLock) -> u32 {
    unsafe { NestLock::try_take(lock, owner()) }
}

/// The checked `omp.h` calls this with the place of each call of a lock routine.
#[cfg(feature = "checked")]
#[unsafe(no_mangle)]
pub extern "C" fn __lanework_at(lock: *mut u64, location: *const u8) -> *mut u64 {
    crate::debug::thread::at_text(location.addr() as u64);
    lock
}
