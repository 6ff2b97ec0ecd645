//! Reductions across the threads of one team.

use super::warp;
use crate::abi::ReduceList;
use crate::arch::{self, Gpu, Hardware};
use crate::state::team;

/// Folds the lists of the block's first `holders` threads into thread 0.
///
/// `gather(warps)` moves the list of lane 0 of each warp to the lanes of warp 0.
///
/// # Safety
/// The whole team makes the call, and it has at least `holders` threads.
#[inline(always)]
pub unsafe fn first_threads(list: ReduceList, holders: u32, gather: impl FnOnce(u32)) {
    // SAFETY: the counts are the same throughout a warp, so all its lanes take each step.
    let absorb = |delta| unsafe { list.absorb(delta) };
    if holders.is_multiple_of(arch::warp_size()) {
        warp::full(absorb);
    } else {
        warp::contiguous(Hardware::thread(), holders, absorb);
    }
    let warps = arch::warps_for(holders);
    if warps > 1 {
        gather(warps);
        if arch::warp() == 0 {
            warp::contiguous(Hardware::thread(), warps, absorb);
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
    let member = team::member();
    // SAFETY: the whole team is here, as the barriers inside the callback need.
    unsafe {
        first_threads(list, member.count, |warps| {
            (list.inter_warp_copy)(list.items, warps)
        })
    };
    member.id == 0
}
