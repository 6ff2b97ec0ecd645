//! How the main thread of a generic kernel hands regions to its workers.
//!
//! For each region the whole block passes two barriers: one after the main thread has posted the
//! work, and one after the team has done it. OpenMPOpt's own worker loops count on just that.

use crate::abi::{Argument, MAX_ARGUMENTS, Region, WrapperFn};
use crate::arch::{Gpu, Hardware, shared};
use crate::openmp::memory::default_allocator;
use crate::openmp::state::{settings, team};

shared! {
    /// `None` ends the workers. OpenMPOpt may pass a mere tag, which its own loop recognizes.
    static WORK: Option<WrapperFn>;
    /// The size of the team that is to do it.
    static WORKERS: u32;
    /// A copy of the region's arguments, as workers cannot read the main thread's stack.
    static ARGUMENTS: [Argument; MAX_ARGUMENTS];
}

/// Has the first `size` workers run `region`. Returns false at once if they cannot.
///
/// They cannot without a wrapper, or if the region shares a variable on the main thread's stack.
/// clang leaves some there: a `distribute` loop's `lastprivate` copies and, with `-g`, the copies
/// of a `teams` reduction.
///
/// # Safety
/// The main thread calls this, at level 0, with the compiler's `region`.
#[inline(always)]
pub unsafe fn try_run(region: Region, size: u32) -> bool {
    // SAFETY: the workers touch none of this until the first barrier, or after the second.
    unsafe {
        let reachable = region.all_arguments(|index, argument| {
            ARGUMENTS.at(index).set(argument);
            !Hardware::is_on_stack(argument)
        });
        if !reachable || region.wrapper.is_none() {
            return false;
        }
        checked!(crate::debug::region::hand_out(region, size));
        WORKERS.set(size);
        WORK.set(region.wrapper);
        Hardware::sync_block();
        Hardware::sync_block();
        checked!(crate::debug::region::resume());
    }
    true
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

/// Returns the work that is posted, and whether the caller is in its team.
///
/// # Safety
/// A worker calls this, between the two barriers.
pub unsafe fn posted() -> (Option<WrapperFn>, bool) {
    // SAFETY: the main thread wrote them before the first barrier.
    let (work, size) = unsafe { (WORK.get(), || WORKERS.get()) };
    let in_team = work.is_some() && Hardware::thread() < size();
    if in_team {
        // SAFETY: no lane has asked since the last region's second barrier.
        unsafe { team::narrow(size()) };
        settings::set_own(settings::initial());
        default_allocator::inherit();
    }
    // SAFETY: a worker without work ends.
    checked!(unsafe {
        match work {
            None => crate::debug::block::end_thread(),
            Some(_) if in_team => crate::debug::region::join(),
            Some(_) => {}
        }
    });
    (work, in_team)
}

pub fn arguments() -> *mut Argument {
    ARGUMENTS.as_ptr().cast()
}
