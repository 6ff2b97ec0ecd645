//! The lock routines of `omp.h`. A hint changes nothing: there is one kind of lock.

use crate::arch::{Gpu, Hardware};
use crate::state::{level, task};
use crate::sync::lock::{Lock, NestLock, Owner};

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
    omp_destroy_lock();
    omp_init_nest_lock();
    omp_init_nest_lock_with_hint(_hint);
    omp_destroy_nest_lock();
}

#[unsafe(export_name = "waiting:omp_set_lock")]
pub unsafe extern "C" fn omp_set_lock(lock: Lock<true>) {
    while !unsafe { lock.try_take() } {
        Hardware::pause_for_thread();
        unsafe { lock.await_free() };
    }
}

#[unsafe(export_name = "waiting:omp_test_lock")]
pub unsafe extern "C" fn omp_test_lock(lock: Lock<true>) -> i32 {
    let is_taken = unsafe { lock.try_take() };
    if !is_taken {
        Hardware::pause_for_thread();
    }
    is_taken.into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_unset_lock(lock: Lock<true>) {
    unsafe { lock.give_back() }
}

/// Teams whose numbers differ by 2^21 are told apart by nothing, but never run at once.
fn owner() -> Owner {
    Owner {
        word: 1 << 31 | Hardware::block() << 10 | Hardware::thread(),
        rest: level::level() as u16 | task::depth() << 9,
    }
}

#[unsafe(export_name = "waiting:omp_set_nest_lock")]
pub unsafe extern "C" fn omp_set_nest_lock(lock: *mut NestLock) {
    while unsafe { NestLock::try_take(lock, owner()) } == 0 {
        Hardware::pause_for_thread();
        unsafe { Lock::<true>(lock.cast()).await_free() };
    }
}

#[unsafe(export_name = "waiting:omp_test_nest_lock")]
pub unsafe extern "C" fn omp_test_nest_lock(lock: *mut NestLock) -> u32 {
    let count = unsafe { NestLock::try_take(lock, owner()) };
    if count == 0 {
        Hardware::pause_for_thread();
    }
    count
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_unset_nest_lock(lock: *mut NestLock) {
    unsafe { NestLock::give_back(lock) }
}
