//! The start and end of a kernel.

use crate::abi::{Configuration, LaunchEnvironment};
use crate::arch::{Gpu, Hardware};
use crate::memory::shared_stack;
use crate::parallel;
use crate::reduce::league;
use crate::state::launch::{self, Mode};
use crate::state::level::{self, WarpLevel};
use crate::state::{nesting, team};
use crate::sync;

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
pub unsafe fn start(configuration: &Configuration, launch: *mut LaunchEnvironment) -> Role {
    let (mode, thread) = (Mode::of(configuration), Hardware::thread());
    let is_initial = thread == mode.initial_thread();
    let is_worker = mode == Mode::Generic && !is_initial;
    if is_worker && thread >= mode.pool() {
        return Role::Spare;
    }

    // SAFETY: nothing reads the state before the barrier below or, for workers, before the one
    // that starts their first region.
    unsafe {
        if is_initial {
            launch::init(configuration, launch);
            sync::init();
            league::init();
        }
        // Workers run user code only in active regions, so their level never changes.
        level::set(if is_worker {
            WarpLevel::all()
        } else {
            WarpLevel::empty()
        });
        if configuration.may_use_nested_parallelism != 0 {
            nesting::init();
        }
        shared_stack::init(is_initial);
        if mode != Mode::Generic {
            team::narrow(0);
            Hardware::sync_block_aligned();
        }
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
    if launch::mode() == Mode::Generic {
        // SAFETY: this is the main thread, outside any region.
        unsafe { parallel::workers::dismiss() }
    }
}
