//! Reductions across the threads of one team.

use super::warp;
use crate::abi::{MAX_WARPS, ReduceList};
use crate::arch::{self, Gpu, Hardware, Warp, shared, with_width};
use crate::lane_mask::LaneMask;
use crate::openmp::state::{launch, team};
use crate::openmp::sync::{self, counted};

shared! {
    /// A word of each warp's result, on its way to warp 0.
    static WARP_RESULTS: [u64; MAX_WARPS];
}

/// Folds the lists of the team's first `holders` threads into thread 0.
///
/// # Safety
/// The whole team makes the call, and it has at least `holders` threads.
#[inline(always)]
pub unsafe fn first_threads(list: ReduceList, holders: u32) {
    let thread = Hardware::thread();
    let warps = arch::warps_for(holders);
    let most_warps = arch::warps_for(launch::most_threads());
    // SAFETY: the counts are the same throughout the team, so all lanes of a warp take each step.
    unsafe {
        if Hardware::has_one_thread_a_warp() {
            // The team is no larger than a warp would be, and its shuffles go through memory.
            let absorb = |delta| list.absorb_warp(delta, thread + delta < holders);
            return warp::contiguous(0, holders, absorb);
        }
        // No lane may combine what it got from an absent one.
        if (holders | team::size()).is_multiple_of(arch::threads_per_warp()) {
            warp::full(|delta| list.absorb_step(delta, true));
        } else {
            warp::contiguous(thread, holders, |delta| list.absorb(delta));
        }
        if warps <= 1 {
            return;
        }
        list.move_across_warps();
        if is_first_warp() {
            for delta in (0..MAX_WARPS.ilog2()).map(|step| 1 << step) {
                if delta < most_warps && delta < warps {
                    list.absorb_step(delta, thread + delta < warps);
                }
            }
        }
    }
}

/// Takes a vote, from which ptxas can tell that a warp's lanes all branch the same way. Otherwise
/// it adds a slow copy of every shuffle in the kernel, at the cost of a dozen registers.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
unsafe fn is_first_warp() -> bool {
    // SAFETY: the caller's promise.
    with_width!(W => unsafe { Hardware::ballot(team::lanes::<W>(), arch::warp() == 0) } != LaneMask::NONE)
}

/// Returns the `word` of lane 0 of the warp `source`, if the team has such a warp.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn across_warps(word: u64, source: u32) -> u64 {
    // SAFETY: the first barrier follows the reads of the word before, and the second the writes.
    unsafe {
        sync::team_barrier();
        if arch::lane() == 0 {
            WARP_RESULTS.at(arch::warp()).set(word);
        }
        sync::team_barrier();
        if source < arch::warps_for(team::size()) {
            WARP_RESULTS.at(source).get()
        } else {
            word
        }
    }
}

/// Folds the lists of the caller's innermost team. Returns true in the thread that has the result.
///
/// # Safety
/// The whole team makes the call, for one `reduction` clause.
#[inline(always)]
pub unsafe fn reduce(list: ReduceList) -> bool {
    if !team::binds() {
        return true;
    }
    // SAFETY: the caller's promise.
    unsafe {
        // The result of a cancelled construct is undefined, and stays as it was.
        if !counted::all_come() {
            return false;
        }
        first_threads(list, team::size());
    }
    Hardware::thread() == 0
}
