//! Reductions across teams.
//!
//! Each team leaves its result in a record and counts itself done; the last one folds the records.
//! The counter and the records belong to the launch, so kernels may overlap.

use super::team::first_threads;
use crate::abi::{ReduceList, TeamRecords};
use crate::arch::{self, Gpu, Hardware, atomic, shared};
use crate::state::launch::{self, Mode};

shared! {
    static IS_LAST_TEAM: bool;
}

/// Folds the initial threads' lists. Returns true in the one thread that has the result.
///
/// # Safety
/// Every thread that runs the kernel's code makes the call, at level 0, once in a launch.
#[inline(always)]
pub unsafe fn reduce(list: ReduceList, records: TeamRecords) -> bool {
    let (mode, thread) = (launch::mode(), Hardware::thread());
    let is_initial = thread == mode.initial_thread();
    if Hardware::blocks() == 1 {
        return is_initial;
    }
    let used = Hardware::blocks().min(records.count);

    // SAFETY: the last team's acquire follows every write of a record, and the barrier passes
    // that on to its other threads.
    unsafe {
        let is_last = is_initial && contribute(list, records);
        if mode != Mode::Spmd {
            // The team has a single list, so a single thread folds into it.
            if is_last {
                fold(list, records, 0, 1, used);
            }
            return is_last;
        }

        if is_initial {
            IS_LAST_TEAM.set(is_last);
        }
        Hardware::sync_block_aligned();
        if !IS_LAST_TEAM.get() {
            return false;
        }
        let holders = used.min(Hardware::block_size());
        if thread < holders {
            fold(list, records, thread, holders, used);
        }
        first_threads(list, holders, |warps| gather(list, records, holders, warps));
    }
    is_initial
}

/// Puts the team's result in its record. Returns true in the team that is done last.
///
/// # Safety
/// One thread of each team makes the call.
#[inline(always)]
unsafe fn contribute(list: ReduceList, records: TeamRecords) -> bool {
    let team = Hardware::block();
    let record = team % records.count.max(1);
    // SAFETY: the kernel has a teams reduction, so the launch has an environment. Teams that
    // share a record take it in turn, and each release below pairs with a later team's acquire.
    unsafe {
        let teams_done = &raw mut (*launch::environment()).teams_done;
        if team < records.count {
            (records.store)(records.buffer, record, list.items);
        } else {
            // Wait for all earlier rounds. They can finish, as GPUs start teams in rising order.
            while atomic::device::load(teams_done) < team - record {
                Hardware::pause();
            }
            atomic::device::acquire();
            (records.add_to)(records.buffer, record, list.items);
        }
        atomic::device::release();
        let is_last = atomic::device::add(teams_done, 1) == Hardware::blocks() - 1;
        if is_last {
            atomic::device::acquire();
        }
        is_last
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

/// Moves each warp's result to warp 0 through the records, which takes one barrier for items of
/// any size. The compiler's callback for this takes two for every four bytes.
///
/// # Safety
/// The whole block makes the call, after each of its first `holders` threads has folded the
/// record of its own number.
#[inline(always)]
unsafe fn gather(list: ReduceList, records: TeamRecords, holders: u32, warps: u32) {
    let thread = Hardware::thread();
    // SAFETY: no other thread has read the record that a thread overwrites.
    unsafe {
        if arch::lane() == 0 && thread < holders {
            (records.store)(records.buffer, thread, list.items);
        }
        Hardware::sync_block_aligned();
        if thread < warps {
            (records.load)(records.buffer, thread * arch::warp_size(), list.items);
        }
    }
}
