//! Reductions across teams.
//!
//! Each team leaves its result in a record and counts itself done; the last one folds the records.
//! The counter and the records belong to the launch, so kernels may overlap.

use super::team::first_threads;
use crate::abi::{Contributors, ReduceList, TeamRecords};
use crate::arch::{Gpu, Hardware, atomic, shared};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::member::Member;
use crate::openmp::state::team;
use crate::openmp::sync::team_barrier;
use crate::openmp::workshare::distribute;

shared! {
    static IS_LAST_TEAM: bool;
}

/// Folds the lists of the `contributors`. Returns true in the thread that is to write the result.
///
/// # Safety
/// Every thread that runs the code outside regions makes the call, once in a launch.
#[inline(always)]
pub unsafe fn reduce(list: ReduceList, records: TeamRecords, contributors: Contributors) -> bool {
    // Only in a combined construct does each thread come here, with a list of its own.
    let (is_spmd, thread) = (launch::mode() == Mode::Spmd, Hardware::thread());
    let is_initial = !is_spmd || thread == 0;
    let mut teams = Hardware::blocks();
    // SAFETY: the last team's acquire follows every write of a record, and the barrier passes that
    // on to its other threads.
    unsafe {
        match contributors {
            Contributors::TeamsAtWork(last) => {
                teams = distribute::teams_at_work(last);
                if Hardware::block() >= teams {
                    return false;
                }
                if teams == 1 {
                    return is_initial;
                }
            }
            Contributors::Threads if is_spmd => first_threads(list, Hardware::block_size()),
            _ => {}
        }
        // No thread of any team may still be reading the original when the result replaces it.
        if is_spmd && !matches!(contributors, Contributors::TeamsAtWork(_)) {
            Hardware::sync_block_aligned();
        }
        if teams == 1 {
            return is_initial;
        }
        let used = teams.min(records.count);
        if !is_spmd {
            let is_last = contribute(list, records, teams);
            if is_last {
                fold(list, records, 0, 1, used);
            }
            return is_last;
        }
        if is_initial {
            IS_LAST_TEAM.set(contribute(list, records, teams));
        }
        Hardware::sync_block_aligned();
        if !IS_LAST_TEAM.get() {
            return false;
        }
        let holders = used.min(Hardware::block_size());
        if thread < holders {
            fold(list, records, thread, holders, used);
        }
        first_threads(list, holders);
    }
    is_initial
}

/// As `reduce`, where the team is still in its region and thread 0 has its result.
///
/// # Safety
/// The whole team makes the call, each thread with a list of its own, once in a launch.
#[inline(always)]
pub unsafe fn reduce_in_region(list: ReduceList, records: TeamRecords) -> bool {
    let (Member { id, count }, teams) = (team::member(), Hardware::blocks());
    if teams == 1 {
        return id == 0;
    }
    // SAFETY: as in `reduce`.
    unsafe {
        if id == 0 {
            IS_LAST_TEAM.set(contribute(list, records, teams));
        }
        if team::binds() {
            team_barrier();
        }
        if !IS_LAST_TEAM.get() {
            return false;
        }
        let used = teams.min(records.count);
        let holders = used.min(count);
        if id < holders {
            fold(list, records, id, holders, used);
        }
        if team::binds() {
            first_threads(list, holders);
        }
    }
    id == 0
}

/// Puts the team's result in its record. Returns true in the team that is done last.
///
/// # Safety
/// One thread of each of the first `teams` makes the call.
#[inline(always)]
unsafe fn contribute(list: ReduceList, records: TeamRecords, teams: u32) -> bool {
    let team = Hardware::block();
    let record = team % records.count.max(1);
    // SAFETY: the kernel has a teams reduction, so the launch has an environment. Teams that
    // share a record take it in turn, and each release below pairs with a later team's acquire.
    unsafe {
        let launch = launch::environment();
        let (teams_done, buffer) = (&raw mut (*launch).teams_done, (*launch).reduction_buffer);
        if team < records.count {
            (records.store)(buffer, record, list.items);
        } else {
            // Wait for all earlier rounds. They can finish if teams start in rising order.
            while atomic::device::load(teams_done) < team - record {
                Hardware::pause();
            }
            atomic::device::acquire();
            (records.add_to)(buffer, record, list.items);
        }
        atomic::device::release();
        let is_last = atomic::device::add(teams_done, 1) == teams - 1;
        if is_last {
            atomic::device::acquire();
        }
        is_last
    }
}

/// Sets the list to the records `first`, `first + step` and so on, below `end`, combined.
///
/// # Safety
/// The caller has the list to itself, those records are final, and the caller has contributed or
/// has passed a barrier with the thread that has.
#[inline(always)]
unsafe fn fold(list: ReduceList, records: TeamRecords, first: u32, step: u32, end: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        let buffer = (*launch::environment()).reduction_buffer;
        (records.load)(buffer, first, list.items);
        let mut record = first + step;
        while record < end {
            (records.add_from)(buffer, record, list.items);
            record += step;
        }
    }
}
