//! Reductions across teams.
//!
//! Each team leaves its result in a record and counts itself done; the last one folds the records.
//! The counter and the records belong to the launch, so kernels may overlap.

use super::items::Recorded;
use super::team::{callers, first_threads};
use crate::abi::ReduceFlags;
use crate::arch::{Gpu, Hardware, atomic, shared};
use crate::openmp::state::launch;
use crate::openmp::state::member::Member;
use crate::openmp::state::team;
use crate::openmp::sync::team_barrier;

shared! {
    static IS_LAST_TEAM: bool;
}

/// Adds the team's part to the reduction. Returns true in the team that is done last.
///
/// # Safety
/// The `callers` of every team make the call, once in a launch.
#[inline(always)]
pub unsafe fn contribute(items: impl Recorded, flags: ReduceFlags) -> bool {
    // SAFETY: the barrier passes the first thread's answer, and its acquire, on to the others.
    unsafe {
        let Some(Member { id, count }) = callers() else {
            return hand_in(items);
        };
        // After either, no thread of the team is still reading the original variable.
        match flags.contains(ReduceFlags::BY_LEAGUE) {
            true => first_threads(items, count),
            false => team_barrier(),
        }
        if id == 0 {
            IS_LAST_TEAM.set(hand_in(items));
        }
        team_barrier();
        IS_LAST_TEAM.get()
    }
}

/// Puts the team's result in its record. Returns true in the team that is done last.
///
/// # Safety
/// One thread of each team makes the call.
#[inline(always)]
unsafe fn hand_in(items: impl Recorded) -> bool {
    let Member { id: team, count } = team::in_league();
    let record = team % items.records();
    // SAFETY: the kernel has a teams reduction, so the launch has an environment. Teams that
    // share a record take it in turn, and each release below pairs with a later team's acquire.
    unsafe {
        let launch = launch::environment();
        let (teams_done, buffer) = (&raw mut (*launch).teams_done, (*launch).reduction_buffer);
        if team < items.records() {
            items.store(buffer, record);
        } else {
            // The teams of earlier rounds have all started: see `launch::number_team`.
            while atomic::device::load(teams_done) < team - record {
                Hardware::pause();
            }
            atomic::device::acquire();
            items.add_to(buffer, record);
        }
        atomic::device::release();
        let is_last = atomic::device::add(teams_done, 1) == count - 1;
        if is_last {
            atomic::device::acquire();
        }
        is_last
    }
}

/// Combines all records. Returns true in the thread whose items are then the result.
///
/// # Safety
/// The `callers` of the last team make the call, once they have passed a barrier with the thread
/// that was told so.
#[inline(always)]
pub unsafe fn fold(items: impl Recorded) -> bool {
    let Member { id, count } = callers().unwrap_or(Member::ALONE);
    let used = Hardware::blocks().min(items.records());
    // SAFETY: the last team's acquire follows every write of a record.
    unsafe {
        if id < used {
            let buffer = (*launch::environment()).reduction_buffer;
            items.load(buffer, id);
            let mut record = id + count;
            while record < used {
                items.add_from(buffer, record);
                record += count;
            }
        }
        if callers().is_some() {
            first_threads(items, used.min(count));
        }
    }
    id == 0
}

/// As `fold`, but leaves the result for `take_result`, which another thread may call.
///
/// # Safety
/// As for `fold`.
#[inline(always)]
pub unsafe fn fold_and_leave(items: impl Recorded) {
    // SAFETY: no other thread of the team reads the first record.
    unsafe {
        if fold(items) {
            items.store((*launch::environment()).reduction_buffer, 0);
        }
    }
}

/// Returns true in the one thread that is to write the result, and sets its items to that.
///
/// # Safety
/// The threads for which `contribute` returned true make the call, after `fold_and_leave`.
#[inline(always)]
pub unsafe fn take_result(items: impl Recorded) -> bool {
    let is_first = callers().is_none_or(|member| member.id == 0);
    if is_first {
        // SAFETY: this thread wrote the record, or has waited for the region that did.
        unsafe { items.load((*launch::environment()).reduction_buffer, 0) }
    }
    is_first
}
