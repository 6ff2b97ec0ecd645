//! The barrier of a team, whatever part of the block it is.

use super::{counted, lockstep};
use crate::arch::{self, Gpu, Hardware, atomic, shared};
use crate::openmp::state::task::{self, Event};
use crate::openmp::state::team;

shared! {
    /// Grows by `GENERATION` each time that all warps of a team have arrived.
    static ARRIVALS: u32;
}

/// A power of two above the number of warps.
const GENERATION: u32 = 64;

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    if !team::may_narrow() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe { ARRIVALS.set(0) }
}

/// Waits for exactly the threads of the caller's innermost team, and orders memory among them.
///
/// # Safety
/// Every thread of that team makes the call.
#[inline(always)]
pub unsafe fn barrier() {
    // SAFETY: the caller's promise.
    unsafe {
        match (team::binds(), counted::is_in_use()) {
            (false, _) => {}
            (true, false) => team_barrier(),
            (true, true) => counted::barrier(),
        }
    }
    task::tell(Event::Barrier);
}

/// # Safety
/// Every thread of the active team makes the call, when it has run the region.
#[inline(always)]
pub unsafe fn end_region() {
    if counted::is_in_use() {
        // SAFETY: the caller's promise.
        unsafe {
            checked!(let _previous = crate::debug::region::await_end());
            counted::end_region();
        }
    }
}

/// Waits for the whole active team or, outside the region of an SPMD kernel, the block. It knows
/// nothing of cancellation or tasks.
///
/// # Safety
/// Every thread of that team makes the call.
pub unsafe fn team_barrier() {
    // SAFETY: the caller's promise.
    unsafe {
        match team::partial_size() {
            None => Hardware::sync_block_aligned(),
            Some(size) => sync_first(size),
        }
    }
}

/// Waits for the block's first `threads` threads, while the others wait at a block barrier.
///
/// # Safety
/// Each of those threads makes the call.
unsafe fn sync_first(threads: u32) {
    let warps = arch::warps_for(threads);
    // SAFETY: the caller's promise. Hardware barriers count whole warps.
    unsafe {
        if threads == warps * arch::threads_per_warp() && Hardware::try_sync_warps(warps) {
            return;
        }
        arch::sync_warp_among(threads);
        if warps > 1 {
            if lockstep::is_leader() {
                meet(warps);
            }
            arch::sync_warp_among(threads);
        }
    }
}

/// # Safety
/// One lane of each of the block's first `warps` warps makes the call.
unsafe fn meet(warps: u32) {
    // The weights add up to `GENERATION`, so the last arrival flips that bit and resets the count.
    let weight = if arch::warp() == 0 {
        GENERATION + 1 - warps
    } else {
        1
    };
    // Each warp's release pairs with the others' acquires, through the counter.
    atomic::block::release();
    // SAFETY: after `init`, the counter is only accessed here.
    unsafe {
        let before = atomic::block::add(ARRIVALS.as_ptr(), weight);
        while (atomic::block::load(ARRIVALS.as_ptr()) ^ before) & GENERATION == 0 {
            Hardware::pause();
        }
    }
    atomic::block::acquire();
}
