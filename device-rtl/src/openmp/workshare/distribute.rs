//! Loops that the teams share.

use core::hint::select_unpredictable;
use core::intrinsics::is_val_statically_known;

use super::chunk::{Count, Share};
use crate::abi::MAX_WARPS;
use crate::arch::{self, Gpu, Hardware, shared};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::team;

shared! {
    /// For each warp, how many teams have a part in the loop of a combined construct, or 0.
    static TEAMS_AT_WORK: [u32; MAX_WARPS];
}

/// # Safety
/// Every thread that runs user code calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    // SAFETY: the caller's promise.
    unsafe { TEAMS_AT_WORK.at(arch::warp()).set_with_warp(0) }
}

/// In a combined construct, returns how many teams take part. They are the first ones, and
/// the others learn only that they are not among them. `warp` is the caller's.
pub fn teams_at_work(warp: u32) -> Option<u32> {
    if launch::mode() != Mode::Spmd {
        return None;
    }
    // SAFETY: after `init`, the lanes write only one value, each before it reads.
    let teams = unsafe { TEAMS_AT_WORK.at(warp).get() };
    (teams != 0).then_some(teams)
}

/// Returns true in the thread that must run the last iteration, `span`, of a team's chunk.
///
/// In a combined construct, clang gives each thread its own copy of the team's `lastprivate`
/// variables. Those that are told `last` write theirs out, so just this one is told. It is the
/// one that the default schedule gives the iteration to.
pub fn owns_last<T: Count>(span: T) -> bool {
    span % T::from(Hardware::block_size().max(1)) == T::from(Hardware::thread())
}

/// Returns true if `chunk` is clang's choice for a loop without `dist_schedule`.
///
/// Only that one is the block's volume as the optimizer sees it: no query has the same expression.
/// Unoptimized code cannot tell, and takes the chunk as the user's.
#[inline(always)]
fn is_default<T: Count>(chunk: T) -> bool {
    let is_volume = chunk == T::from(Hardware::block_volume());
    is_val_statically_known(is_volume) && is_volume && launch::most_threads() > 1
}

/// Returns the calling team's share of a `distribute` loop.
#[inline(always)]
pub fn share<T: Count>(lower: T, upper: T, chunk: Option<T>) -> Share<T> {
    let league = team::in_league();
    if launch::mode() != Mode::Spmd {
        return league.share(lower, upper, chunk);
    }
    let (one, span) = (T::from(1), upper - lower);
    // clang reduces across the team for each chunk, so there should be just one.
    let in_one_run = launch::reduces_across_teams() && chunk.is_some_and(is_default);
    let (mut share, teams, last_chunk) = match chunk.map(|chunk| chunk.max(one)) {
        Some(_) if in_one_run => {
            let (threads, least) = (Hardware::block_size(), launch::most_threads());
            let (share, teams) = league.run(lower, upper, threads, least);
            (share, teams, share.lower)
        }
        Some(chunk) => {
            // The same number, from one register instead of three.
            let size = T::from(Hardware::block_size().max(1));
            let chunk = select_unpredictable(is_default(chunk), size, chunk);
            let teams = league.at_work(span / chunk);
            (
                league.share(lower, upper, Some(chunk)),
                teams,
                upper - span % chunk,
            )
        }
        None => {
            let share = league.share(lower, upper, None);
            (share, league.at_work(span), share.lower)
        }
    };
    // From this, and only as a `select`, the optimizer learns in time that the loop ends at once.
    let to_the_end = (upper + one).wrapping_sub(share.lower);
    share.stride = select_unpredictable(in_one_run, to_the_end, share.stride);
    share.last &= owns_last(upper - last_chunk);
    // Other kernels ask only whether there is such a loop, and are spared a division.
    let teams = if launch::reduces_across_teams() {
        teams
    } else {
        league.count
    };
    // SAFETY: as in `teams_at_work`.
    unsafe { TEAMS_AT_WORK.at(arch::warp()).set_with_warp(teams) };
    share
}
