//! The two forms in which a thread can hold the items of a `reduction` clause.

use core::ffi::c_void;

use super::{team, warp};
use crate::abi::{MAX_WARPS, Record, ReduceList, Shuffle, TeamRecords};
use crate::arch::{self, Gpu, Hardware};
use crate::openmp::state::launch;
use crate::openmp::sync::team_barrier;

/// What the threads of a team do with their items.
///
/// Each function needs the whole team to call it, unless it says otherwise.
pub trait Items: Copy {
    /// Fetches the items that `shuffle` names, and combines them into these if they are `wanted`.
    /// Only the team's lanes in this warp need to make the call.
    unsafe fn absorb(self, shuffle: Shuffle, wanted: bool);

    /// Folds the items of a warp that has all its lanes into lane 0. Only that warp makes the call.
    #[inline(always)]
    unsafe fn fold_full_warp(self) {
        // SAFETY: all lanes take each step.
        warp::full(|delta| unsafe { self.absorb(Shuffle::step(delta), true) });
    }

    /// Folds the items of lane 0 of the first `warps` into thread 0, which first waits for all others.
    unsafe fn fold_warps(self, warps: u32);
}

/// What one thread does with its items and a record of a teams reduction.
///
/// Each function needs the record `index` of `buffer` to exist, and no access to it to be concurrent.
pub trait Recorded: Items {
    fn records(self) -> u32;
    unsafe fn store(self, buffer: *mut c_void, index: u32);
    unsafe fn load(self, buffer: *mut c_void, index: u32);
    unsafe fn add_to(self, buffer: *mut c_void, index: u32);
    unsafe fn add_from(self, buffer: *mut c_void, index: u32);
}

impl Items for Record {
    #[inline(always)]
    unsafe fn absorb(self, shuffle: Shuffle, wanted: bool) {
        // SAFETY: the callbacks were generated for these records, and the shuffles are matched.
        unsafe {
            (self.shuffle)(self.other, self.own, shuffle);
            if wanted {
                (self.combine)(self.own, self.other);
            }
        }
    }

    #[inline(always)]
    unsafe fn fold_full_warp(self) {
        // SAFETY: all lanes make either call.
        unsafe {
            match self.fold_in_hardware {
                Some(fold) => fold(self.own),
                None => warp::full(|delta| self.absorb(Shuffle::step(delta), true)),
            }
        }
    }

    #[inline(always)]
    unsafe fn fold_warps(self, warps: u32) {
        // SAFETY: the room has a record for each warp, and the barrier follows their writes. Another
        // barrier comes before the room is used again: see `team::reduce`.
        unsafe {
            if arch::lane() == 0 {
                self.store(self.room, arch::warp());
            }
            team_barrier();
            if Hardware::thread() == 0 {
                let most_warps = arch::warps_for(launch::most_threads());
                // A block of the usual size has a constant count, and its loop is unrolled.
                if warps >= most_warps {
                    (1..most_warps).for_each(|warp| self.add_from(self.room, warp));
                } else {
                    // The `%` keeps LLVM from holding the first address in a register all along.
                    (1..warps)
                        .rev()
                        .for_each(|warp| self.add_from(self.room, warp % most_warps));
                }
            }
        }
    }
}

impl Recorded for Record {
    fn records(self) -> u32 {
        TeamRecords::USUAL_COUNT
    }

    #[inline(always)]
    unsafe fn store(self, buffer: *mut c_void, index: u32) {
        // SAFETY: both are records.
        unsafe { self.copy(self.own, self.at(buffer, index)) }
    }

    #[inline(always)]
    unsafe fn load(self, buffer: *mut c_void, index: u32) {
        // SAFETY: both are records.
        unsafe { self.copy(self.at(buffer, index), self.own) }
    }

    #[inline(always)]
    unsafe fn add_to(self, buffer: *mut c_void, index: u32) {
        // SAFETY: all are records, and those that are combined have the items' alignment.
        unsafe {
            self.copy(self.at(buffer, index), self.other);
            (self.combine)(self.other, self.own);
            self.copy(self.other, self.at(buffer, index));
        }
    }

    #[inline(always)]
    unsafe fn add_from(self, buffer: *mut c_void, index: u32) {
        // SAFETY: as in `add_to`.
        unsafe {
            self.copy(self.at(buffer, index), self.other);
            (self.combine)(self.own, self.other);
        }
    }
}

impl Items for ReduceList {
    #[inline(always)]
    unsafe fn absorb(self, shuffle: Shuffle, wanted: bool) {
        // SAFETY: the shuffles are matched.
        unsafe { self.combine(shuffle, wanted) }
    }

    #[inline(always)]
    unsafe fn fold_warps(self, warps: u32) {
        let (thread, most_warps) = (Hardware::thread(), arch::warps_for(launch::most_threads()));
        // SAFETY: the counts are the same throughout the team, so all lanes of a warp take each step.
        unsafe {
            if warps <= 1 {
                return team_barrier();
            }
            if Hardware::has_one_thread_a_warp() {
                let absorb =
                    |delta| self.absorb(Shuffle::across_warps(delta), thread + delta < warps);
                return warp::contiguous(0, warps, absorb);
            }
            self.replace(Shuffle::across_warps(0));
            if team::vote(arch::warp() == 0) != 0 {
                for delta in (0..MAX_WARPS.ilog2()).map(|step| 1 << step) {
                    if delta < most_warps && delta < warps {
                        self.absorb(Shuffle::step(delta), thread + delta < warps);
                    }
                }
            }
        }
    }
}

/// The items of a teams reduction, as the compiler passes them.
#[derive(Clone, Copy)]
pub struct TeamsList(pub ReduceList, pub TeamRecords);

impl Items for TeamsList {
    #[inline(always)]
    unsafe fn absorb(self, shuffle: Shuffle, wanted: bool) {
        // SAFETY: the same threads make this call.
        unsafe { self.0.absorb(shuffle, wanted) }
    }

    #[inline(always)]
    unsafe fn fold_warps(self, warps: u32) {
        // SAFETY: the same threads make this call.
        unsafe { self.0.fold_warps(warps) }
    }
}

macro_rules! by_callbacks {
    ($($name:ident),*) => {$(
        #[inline(always)]
        unsafe fn $name(self, buffer: *mut c_void, index: u32) {
            // SAFETY: the callback was generated for these items.
            unsafe { (self.1.$name)(buffer, index, self.0.items) }
        }
    )*};
}

impl Recorded for TeamsList {
    fn records(self) -> u32 {
        self.1.count.max(1)
    }

    by_callbacks!(store, load, add_to, add_from);
}
