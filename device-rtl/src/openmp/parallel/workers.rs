//! How the main thread of a generic kernel hands regions to its workers.
//!
//! For each region the whole block passes two barriers: one after the main thread has posted the
//! work, and one after the team has done it.

use crate::abi::{Argument, MAX_ARGUMENTS, Region, WrapperFn};
use crate::arch::{Gpu, Hardware, shared};
use crate::openmp::memory::{default_allocator, shared_stack};
use crate::openmp::state::{settings, task, team};
use crate::openmp::sync;

shared! {
    /// `None` ends the workers.
    static WORK: Option<WrapperFn>;
    /// The size of the team that is to do it.
    static WORKERS: u32;
    /// A copy of the region's arguments, as workers cannot read the main thread's stack. If there
    /// are too many, the first entry points to the copy, and the plugin has the wrapper follow it.
    static ARGUMENTS: [Argument; MAX_ARGUMENTS];
}

/// Has the first `size` workers run `region`. Returns false at once if they cannot.
///
/// They cannot without a wrapper, or if the region shares a variable on the main thread's stack.
/// The compilers leave some there, and the plugin moves those that it can follow.
///
/// # Safety
/// The main thread calls this, at level 0, with the compiler's `region`.
#[inline(always)]
pub unsafe fn try_run(region: Region, size: u32) -> bool {
    // SAFETY: the workers touch none of this until the first barrier, or after the second.
    unsafe {
        let is_long = region.count > MAX_ARGUMENTS;
        let bytes = region.count * size_of::<Argument>();
        let mut copy = arguments();
        if is_long {
            copy = shared_stack::push(bytes).cast();
            ARGUMENTS.at(0).set(copy.cast());
        }
        let mut reachable = true;
        for index in 0..region.count {
            let argument = *region.arguments.add(index);
            *copy.add(index) = argument;
            reachable &= !Hardware::is_on_stack(argument);
        }
        let can_run = reachable && region.wrapper.is_some();
        if can_run {
            checked!(crate::debug::region::hand_out(region, size));
            WORKERS.set(size);
            WORK.set(region.wrapper);
            Hardware::sync_block();
            Hardware::sync_block();
            checked!(crate::debug::region::resume());
        }
        if is_long {
            shared_stack::pop(copy.cast(), bytes);
        }
        can_run
    }
}

/// # Safety
/// The main thread calls this, once, at level 0.
pub unsafe fn dismiss() {
    // SAFETY: as in `try_run`.
    unsafe {
        WORK.set(None);
        Hardware::sync_block();
    }
}

/// Runs each region that is posted and has the caller in its team, until the workers are dismissed.
///
/// # Safety
/// Each worker calls this, after the kernel's start.
#[inline(always)]
pub unsafe fn serve() {
    // SAFETY: the main thread posts before the first barrier, and waits at the second.
    unsafe {
        loop {
            Hardware::sync_block();
            let Some(work) = WORK.get() else { break };
            let (thread, size) = (Hardware::thread(), WORKERS.get());
            if thread < size {
                team::narrow(size);
                settings::set_own(settings::initial());
                default_allocator::inherit();
                checked!(crate::debug::region::join());
                work(0, thread as i32);
                sync::end_region();
                task::end_implicit(core::ptr::null_mut());
                checked!(crate::debug::region::part());
            }
            Hardware::sync_block();
        }
        checked!(crate::debug::block::end_thread());
    }
}

pub fn arguments() -> *mut Argument {
    ARGUMENTS.as_ptr().cast()
}
