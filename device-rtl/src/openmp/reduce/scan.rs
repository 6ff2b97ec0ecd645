//! `scan` in a worksharing loop, whose iterations are dealt to the threads one at a time.
//!
//! A warp's lanes have consecutive iterations, and scan their items by shuffles. The warps then take
//! turns at the original variables, which hold the result of all earlier iterations. So the loop
//! makes one pass, needs no buffer, and combines the items in the order of their iterations.

use core::ffi::c_void;

use crate::abi::Scan;
use crate::arch::{self, Gpu, Hardware, Warp, atomic, shared, with_width};
use crate::lane_mask::LaneMask;
use crate::openmp::state::team;
use crate::openmp::sync::{counted, team_barrier};

shared! {
    /// The low word of the first iteration that the originals lack.
    static TURN: u32;
}

/// Returns false if a cancellation keeps some threads away, so that the others must not wait.
///
/// # Safety
/// The whole team makes the call, before the loop.
#[inline(always)]
pub unsafe fn start() -> bool {
    if !team::binds() {
        return true;
    }
    // SAFETY: the whole team is here. After the first barrier, none is in an earlier loop.
    unsafe {
        if !counted::all_come() {
            return false;
        }
        team_barrier();
        if Hardware::thread() == 0 {
            TURN.set(0);
        }
        team_barrier();
    }
    true
}

/// Replaces the caller's contribution with the result up to its iteration, or up to the one before.
///
/// # Safety
/// `start` has returned true, and each of the iterations `0..=last` makes this call once.
#[inline(always)]
pub unsafe fn step(scan: Scan, iteration: u64, last: u64) {
    let is_shared = team::binds();
    let (lane, count) = match is_shared {
        true => {
            let from_first = last - iteration + u64::from(arch::lane()) + 1;
            let count = u64::from(arch::lanes_among(team::size())).min(from_first);
            (arch::lane(), count as u32)
        }
        false => (0, 1),
    };
    let first = iteration as u32 - lane;
    // SAFETY: the warp's first `count` lanes are here, and only they use the originals in their turn.
    unsafe {
        for delta in (0..arch::warp_size().ilog2()).map(|step| 1 << step) {
            if delta < count {
                fetch(scan, count, lane.saturating_sub(delta));
                if lane >= delta {
                    scan.prepend_other();
                }
            }
        }
        if is_shared {
            while atomic::block::load(TURN.as_ptr()) != first {
                Hardware::pause();
            }
            // Pairs with the release below.
            atomic::block::acquire();
        }
        (scan.read)(scan.originals, scan.earlier);
        scan.copy(scan.earlier, scan.other);
        scan.prepend_other();
        if count > 1 {
            with_width!(W => Hardware::sync_lanes(LaneMask::<W>::lowest(count)));
        }
        if lane == count - 1 {
            (scan.write)(scan.originals, scan.own);
            if is_shared {
                atomic::block::release();
                atomic::block::add(TURN.as_ptr(), count);
            }
        }
        if scan.is_exclusive {
            if count > 1 {
                fetch(scan, count, lane.saturating_sub(1));
                scan.copy(scan.other, scan.own);
            }
            if lane == 0 {
                scan.copy(scan.earlier, scan.own);
            }
        }
    }
}

/// Copies the record of the lane `source` to `scan.other`.
///
/// # Safety
/// The warp's first `count` lanes make the call.
#[inline(always)]
unsafe fn fetch(scan: Scan, count: u32, source: u32) {
    let word = |record: *mut c_void, index| record.cast::<u32>().wrapping_add(index);
    for index in 0..scan.bytes as usize / 4 {
        // SAFETY: those are the lanes of the mask, and records are made of words.
        with_width!(W => unsafe {
            let lanes = LaneMask::<W>::lowest(count);
            *word(scan.other, index) = Hardware::shuffle(lanes, *word(scan.own, index), source);
        });
    }
}
