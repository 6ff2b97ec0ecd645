//! Reductions across the threads of one team.

use super::items::Items;
use super::warp;
use crate::abi::{MAX_WARPS, ReduceFlags, Shuffle};
use crate::arch::{self, Gpu, Hardware, Warp, shared, with_width};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::member::Member;
use crate::openmp::state::{level, team};
use crate::openmp::sync::{self, counted};

shared! {
    /// A word of each warp's result, on its way to warp 0.
    static WARP_RESULTS: [u64; MAX_WARPS];
}

/// Returns the caller's place among the threads that come to a reduction with it, each with items of
/// its own, unless it is alone. They are its team or, outside the region of an SPMD kernel, its block.
#[inline(always)]
pub fn callers() -> Option<Member> {
    match level::is_in_region() {
        true => team::binds().then(team::member),
        false => (launch::mode() == Mode::Spmd).then(|| Member {
            id: Hardware::thread(),
            count: Hardware::block_size(),
        }),
    }
}

/// Folds the items of the team's first `holders` threads into thread 0, which waits for all others.
///
/// # Safety
/// The whole team makes the call, and it has at least `holders` threads.
#[inline(always)]
pub unsafe fn first_threads(items: impl Items, holders: u32) {
    // SAFETY: the counts are the same throughout the team, so all lanes of a warp take each step.
    unsafe {
        // No lane may combine what it got from an absent one.
        match (holders | team::size()).is_multiple_of(arch::warp_size()) {
            _ if Hardware::has_one_thread_a_warp() => {}
            true => items.fold_full_warp(),
            // As the count comes from a vote, nothing of this rare case is moved out of a loop.
            false => {
                let holding = vote(Hardware::thread() < holders).count_ones();
                warp::contiguous(arch::lane(), holding, |delta| {
                    items.absorb(Shuffle::down(delta), delta != 0);
                });
            }
        }
        items.fold_warps(arch::warps_for(holders));
    }
}

/// Returns a bit for each of the team's lanes in this warp that says yes.
///
/// From a vote ptxas can tell that a warp's lanes all branch the same way. Otherwise it adds a slow
/// copy of every shuffle in the kernel, at the cost of a dozen registers.
///
/// # Safety
/// Those lanes all make the call.
#[inline(always)]
pub unsafe fn vote(yes: bool) -> u64 {
    // SAFETY: they are the lanes of the mask.
    with_width!(W => unsafe { Hardware::ballot(team::lanes::<W>(), yes) }.to_wide())
}

/// Returns the `word` of the lane that `shuffle` names.
///
/// # Safety
/// Every lane that the team has in this warp makes the call.
#[inline(always)]
pub unsafe fn within_warp(word: u32, shuffle: Shuffle) -> u32 {
    // SAFETY: those are the lanes of the mask.
    with_width!(W => unsafe {
        match shuffle.is_near() {
            true => Hardware::shuffle_near(team::lanes::<W>(), word, shuffle.delta()),
            false => Hardware::shuffle_down(team::lanes::<W>(), word, shuffle.delta()),
        }
    })
}

/// Returns the `word` of lane 0 of the warp that `shuffle` names, if the team has such a warp.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn across_warps(word: u64, shuffle: Shuffle) -> u64 {
    let source = Hardware::thread() + shuffle.delta();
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

/// Folds the items of the caller's innermost team. Returns true in each thread that is to combine
/// its items into the originals.
///
/// # Safety
/// The whole team makes the call, for one `reduction` clause.
#[inline(always)]
pub unsafe fn reduce(items: impl Items, flags: ReduceFlags) -> bool {
    let is_spmd = launch::mode() == Mode::Spmd;
    if !team::binds() || is_spmd && flags.contains(ReduceFlags::BY_LEAGUE) {
        return true;
    }
    // SAFETY: the whole team is here.
    unsafe {
        // The result of a cancelled construct is undefined, and stays as it was.
        if !counted::all_come() {
            return false;
        }
        first_threads(items, team::size());
        // Thread 0 must have read the warps' results before any brings another. Only an SPMD kernel
        // goes from one region to the next with no barrier.
        let is_last = flags.contains(ReduceFlags::ENDS_REGION) && !is_spmd;
        if !is_last && !flags.contains(ReduceFlags::BARRIER_FOLLOWS) {
            sync::team_barrier();
        }
    }
    Hardware::thread() == 0
}
