//! Reductions across teams.
//!
//! Each team leaves its result in a record and counts itself done; the last one folds the records.
//! The counter and the records belong to the launch, so kernels may overlap.

use super::team::first_threads;
use crate::abi::{ReduceList, TeamRecords};
use crate::arch::{self, Gpu, Hardware, atomic, shared};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::member::Member;
use crate::openmp::state::team;
use crate::openmp::sync::team_barrier;
use crate::openmp::workshare::distribute;

shared! {
    /// What `contribute` returned. Its value is made inside the initial thread's branch, where no
    /// other can reuse it.
    static TEAMS_LEFT: u8;
}

/// Folds the initial threads' lists. Returns true where the result is to be written back.
///
/// That is in one thread but for converted kernels. Their threads must all take the same path, and
/// a guard then picks thread 0.
///
/// Unless `may_leave_idle`, the result waits for the teams without iterations too.
///
/// # Safety
/// Every thread that runs the kernel's code makes the call, at level 0, once in a launch.
#[inline(always)]
pub unsafe fn reduce(list: ReduceList, records: TeamRecords, may_leave_idle: bool) -> bool {
    let (mode, thread) = (launch::mode(), Hardware::thread());
    let is_initial = thread == mode.initial_thread();
    let writes_back = is_initial || mode == Mode::Converted;
    // With an index that is worked out anew, no register holds the address across the user's loop.
    let at_work = distribute::teams_at_work(Hardware::uniform(arch::warp()));
    let at_work = at_work.filter(|_| may_leave_idle);
    let teams = Hardware::uniform(at_work.unwrap_or_else(Hardware::blocks));
    // A team without iterations has nothing to add.
    if Hardware::block() >= teams {
        return false;
    }
    if teams == 1 {
        return writes_back;
    }

    // SAFETY: the last team's acquire follows every write of a record, and the barrier in
    // `tell_block` passes that on to its other threads.
    unsafe {
        let mut is_last = false;
        if is_initial {
            let left = contribute(list, records, teams);
            TEAMS_LEFT.set(left);
            is_last = left == 1;
        }
        if !tell_block(mode, is_last) {
            return false;
        }
        // Only in a combined construct does each thread have a list of its own to fold into.
        let used = teams.min(records.count);
        let holders = if mode == Mode::Spmd {
            used.min(Hardware::block_size())
        } else {
            1
        };
        let holder = thread.wrapping_sub(mode.initial_thread());
        if holder < holders {
            fold(list, records, holder, holders, used);
        }
        match mode {
            Mode::Generic => {}
            Mode::Spmd => first_threads(list, holders),
            Mode::Converted => Hardware::sync_block(),
        }
    }
    writes_back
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
            TEAMS_LEFT.set(contribute(list, records, teams));
        }
        if team::binds() {
            team_barrier();
        }
        if TEAMS_LEFT.get() != 1 {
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

/// Returns the initial thread's `is_last` in every thread that runs the kernel's code.
///
/// # Safety
/// They all make the call.
#[inline(always)]
unsafe fn tell_block(mode: Mode, is_last: bool) -> bool {
    if mode == Mode::Generic {
        return is_last;
    }
    // SAFETY: the barrier orders thread 0's writes before the reads.
    unsafe {
        // A converted kernel without a region has sent all other threads away.
        if mode == Mode::Converted {
            Hardware::sync_block()
        } else {
            Hardware::sync_block_aligned()
        }
        TEAMS_LEFT.get() == 1
    }
}

/// Puts the team's result in its record. Returns how many teams were still to do so, up to 255.
/// That is 1 in the team that is done last.
///
/// # Safety
/// One thread of each of the first `teams` makes the call.
#[inline(always)]
unsafe fn contribute(list: ReduceList, records: TeamRecords, teams: u32) -> u8 {
    let team = Hardware::block();
    let record = team % records.count.max(1);
    // SAFETY: the kernel has a teams reduction, so the launch has an environment. Teams that
    // share a record take it in turn, and each release below pairs with a later team's acquire.
    unsafe {
        let teams_done = &raw mut (*launch::environment()).teams_done;
        if team < records.count {
            (records.store)(records.buffer, record, list.items);
        } else {
            // Wait for all earlier rounds. They can finish if teams start in rising order.
            while atomic::device::load(teams_done) < team - record {
                Hardware::pause();
            }
            atomic::device::acquire();
            (records.add_to)(records.buffer, record, list.items);
        }
        atomic::device::release();
        let left = teams - atomic::device::add(teams_done, 1);
        if left == 1 {
            atomic::device::acquire();
        }
        left.min(255) as u8
    }
}

/// Sets the list to the records `first`, `first + step` and so on, below `end`, combined.
///
/// # Safety
/// The caller has the list to itself, and those records are final.
#[inline(always)]
unsafe fn fold(list: ReduceList, records: TeamRecords, first: u32, step: u32, end: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        (records.load)(records.buffer, first, list.items);
        let mut record = first + step;
        while record < end {
            (records.add_from)(records.buffer, record, list.items);
            record += step;
        }
    }
}
