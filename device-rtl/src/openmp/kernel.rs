//! The start and end of a kernel.

use crate::abi::{KernelEnvironment, LaunchEnvironment};
use crate::arch::{Gpu, Hardware};
use crate::common::turns;
use crate::openmp::memory::{self, threadprivate};
use crate::openmp::parallel;
use crate::openmp::state::controls::Settings;
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::level::{self, WarpLevel};
use crate::openmp::state::task::{self, Event};
use crate::openmp::state::{nesting, settings, team};
use crate::openmp::sync::{self, counted};
use crate::openmp::workshare::{dispatch, distribute};

/// What a thread does after the kernel's start.
pub enum Role {
    RunsKernel,
    Worker,
    Spare,
}

/// Sets up the block's state.
///
/// # Safety
/// Every thread of the block calls this first, with the kernel's own environments.
#[inline(always)]
pub unsafe fn start(kernel: &KernelEnvironment, launch: *mut LaunchEnvironment) -> Role {
    let configuration = &kernel.configuration;
    let (mode, thread) = (Mode::of(configuration), Hardware::thread());
    if Hardware::has_one_thread_a_warp() && Hardware::lane() != 0 {
        return Role::Spare;
    }
    let is_initial = thread == mode.initial_thread();
    let is_worker = mode == Mode::Generic && !is_initial;
    if is_worker && thread >= mode.pool() {
        return Role::Spare;
    }

    // SAFETY: nothing reads the state before the barrier below or, for workers, before the one
    // that starts their first region.
    unsafe {
        // This must be the only test for thread 0. The optimizer would copy the code between
        // several. And if one's true side is empty, OpenMPOpt takes all that follows it for code
        // of that thread alone.
        if is_initial {
            launch::init(configuration, launch);
            sync::init();
            settings::init();
            dispatch::init_block();
            memory::init_block();
            counted::init_block();
            task::init_block(configuration);
            checked!(crate::debug::block::open(kernel.ident));
        }
        let most_threads = configuration.most_threads();
        dispatch::init();
        memory::init(most_threads);
        settings::set_entry(Settings::DEFAULT, most_threads);
        threadprivate::init(most_threads);
        counted::init(most_threads);
        turns::init();
        task::init(configuration);
        let may_nest = configuration.may_nest();
        match mode {
            Mode::Generic if is_initial => {
                team::narrow(0);
                level::set(WarpLevel::empty());
            }
            // Workers run user code only in active regions, so their level never changes.
            Mode::Generic => level::set(WarpLevel::all()),
            Mode::Converted => {
                team::narrow(0);
                level::set_for_block(WarpLevel::empty());
            }
            Mode::Spmd => {
                team::narrow(0);
                distribute::init();
                // The optimizer forgets a value at a barrier. But a flat kernel enters its region
                // without waiting, so there no lane may write the level late.
                if !may_nest {
                    level::set(WarpLevel::empty());
                }
                Hardware::sync_block_aligned();
                if may_nest {
                    level::set(WarpLevel::empty());
                }
            }
        }
        if may_nest {
            nesting::init(most_threads);
        }
        checked!(crate::debug::block::begin_thread());
    }
    if is_worker {
        Role::Worker
    } else {
        Role::RunsKernel
    }
}

/// # Safety
/// Each thread that runs the kernel's code calls this last.
#[inline(always)]
pub unsafe fn finish() {
    task::end_implicit(core::ptr::null_mut());
    if launch::mode() == Mode::Generic {
        // SAFETY: this is the main thread, outside any region.
        unsafe { parallel::workers::dismiss() }
    } else if task::may_exist() {
        // SAFETY: the caller's promise.
        unsafe { Hardware::sync_block() }
    }
    if Hardware::thread() == launch::mode().initial_thread() {
        task::tell(Event::KernelEnd);
    }
    // SAFETY: the caller's promise.
    unsafe {
        threadprivate::free_all();
        checked!(crate::debug::block::end_thread());
    }
}
