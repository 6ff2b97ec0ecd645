//! The start and end of a kernel.

use crate::abi::facts::Facts;
use crate::abi::{KernelEnvironment, LaunchEnvironment};
use crate::arch::{Gpu, Hardware, facts};
use crate::common::turns;
use crate::openmp::memory::{self, threadprivate};
use crate::openmp::parallel::workers;
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::level::{self, WarpLevel};
use crate::openmp::state::task::{self, Event};
use crate::openmp::state::{nesting, settings, team};
use crate::openmp::sync::{self, counted};
use crate::openmp::workshare::dispatch;

/// The facts for which threads use state that others have set up.
const COMMON_STATE: Facts = Facts::LEVELS
    .union(Facts::CONTROLS)
    .union(Facts::ALLOCATORS)
    .union(Facts::SHARED_STACK)
    .union(Facts::DISPATCH)
    .union(Facts::TASKS)
    .union(Facts::CANCELLATION);

/// Sets up as much of the block's state as the kernel's facts call for. Returns true in the threads
/// that are to run its code, and in the others once they have done all their work.
///
/// # Safety
/// Every thread of the block calls this first, with the kernel's own environments.
#[inline(always)]
pub unsafe fn start(kernel: &KernelEnvironment, launch: *mut LaunchEnvironment) -> bool {
    // SAFETY: the whole block is here.
    unsafe {
        facts::publish(Some(&kernel.configuration));
        launch::number_team(launch);
    }
    if Hardware::has_one_thread_a_warp() && Hardware::lane() != 0 {
        return false;
    }
    let (mode, thread) = (launch::mode(), Hardware::thread());
    let is_initial = thread == mode.initial_thread();
    let is_worker = mode == Mode::Generic && !is_initial;
    if is_worker && thread >= mode.pool() {
        return false;
    }

    // SAFETY: no other thread reads the state before the barrier below or, for workers, before the
    // one that starts their first region.
    unsafe {
        if is_initial {
            launch::init(launch);
            sync::init();
            settings::init_block();
            dispatch::init_block();
            memory::init_block();
            counted::init_block();
            task::init_block();
            checked!(crate::debug::block::open(kernel.ident));
        }
        dispatch::init();
        memory::init();
        settings::init();
        threadprivate::init();
        counted::init();
        turns::init();
        task::init();
        nesting::init();
        team::narrow(0);
        // Workers run user code only in active regions, so their level never changes.
        level::set(if is_worker {
            WarpLevel::all()
        } else {
            WarpLevel::empty()
        });
        if mode != Mode::Generic && facts::has(COMMON_STATE) {
            Hardware::sync_block_aligned();
        }
        checked!(crate::debug::block::begin_thread());
        if is_worker {
            workers::serve();
        }
    }
    !is_worker
}

/// # Safety
/// Each thread for which `start` returned true calls this last.
#[inline(always)]
pub unsafe fn finish() {
    task::end_implicit(core::ptr::null_mut());
    if launch::mode() == Mode::Generic {
        // SAFETY: this is the main thread, outside any region.
        unsafe { workers::dismiss() }
    } else if task::may_exist() {
        // SAFETY: all threads of the block run the kernel's code, and so come here.
        unsafe { Hardware::sync_block() }
    }
    if Hardware::thread() == launch::mode().initial_thread() {
        task::tell(Event::KernelEnd);
    }
    // SAFETY: any workers have ended, and this is the caller's last step.
    unsafe {
        threadprivate::free_all();
        checked!(crate::debug::block::end_thread());
    }
}
