//! How the main thread of a generic kernel hands regions to its workers.
//!
//! For each region the whole block passes two barriers: one after the main thread has posted the
//! work, and one after the team has done it. OpenMPOpt's own worker loops count on just that.

use crate::abi::{Argument, MAX_ARGUMENTS, Region, WrapperFn};
use crate::arch::{Gpu, Hardware, shared};
use crate::openmp::memory::{default_allocator, shared_stack};
use crate::openmp::state::{settings, team};

shared! {
    /// `None` ends the workers. OpenMPOpt may pass a mere tag, which its own loop recognizes.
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
/// clang leaves some there: a `distribute` loop's `lastprivate` copies and, with `-g`, the copies
/// of a `teams` reduction.
///
/// # Safety
/// The main thread calls this, at level 0, with the compiler's `region`.
#[inline(always)]
pub unsafe fn try_run(region: Region, size: u32) -> bool {
    // SAFETY: the workers touch none of this until the first barrier, or after the second.
    unsafe {
        let is_long = region.count > MAX_ARGUMENTS;
        let reachable = match is_long {
            true => post_long_list(region.arguments, region.count),
            false => region.all_arguments(|index, argument| {
                ARGUMENTS.at(index).set(argument);
                !Hardware::is_on_stack(argument)
            }),
        };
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
            drop_long_list(region.count);
        }
        can_run
    }
}

/// Copies `list` to the data-sharing stack. Returns true if workers can reach all that it names.
///
/// # Safety
/// As for `try_run`, and `list` holds `count` arguments.
#[unsafe(link_section = "lanework.late")]
#[inline(never)]
unsafe fn post_long_list(list: *const Argument, count: usize) -> bool {
    let copy = shared_stack::push(count * size_of::<Argument>());
    // SAFETY: the workers are waiting, and the new block is as long as the list.
    unsafe {
        ARGUMENTS.at(0).set(copy);
        (0..count).fold(true, |reachable, index| {
            *copy.cast::<Argument>().add(index) = *list.add(index);
            reachable && !Hardware::is_on_stack(*list.add(index))
        })
    }
}

/// # Safety
/// The main thread calls this after `post_long_list`, once the workers are done with the list.
#[unsafe(link_section = "lanework.late")]
#[inline(never)]
unsafe fn drop_long_list(count: usize) {
    // SAFETY: the copy is the latest of the main thread's blocks.
    unsafe { shared_stack::pop(ARGUMENTS.at(0).get(), count * size_of::<Argument>()) }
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
