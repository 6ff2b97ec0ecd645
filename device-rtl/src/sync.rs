//! The barrier of a team, whatever part of the block it is.

use crate::arch::{self, Gpu, Hardware, Warp, atomic, shared, with_width};
use crate::state::team;

shared! {
    /// Grows by `GENERATION` each time that all warps of a team have arrived.
    static ARRIVALS: u32;
}

/// A power of two above the number of warps.
const GENERATION: u32 = 64;

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init() {
    // SAFETY: the caller's promise.
    unsafe { ARRIVALS.set(0) }
}

/// Waits for exactly the threads of the caller's innermost team, and orders memory among them.
///
/// # Safety
/// Every thread of that team makes the call.
pub unsafe fn barrier() {
    if !team::binds() {
        return;
    }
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
        if threads == warps * arch::warp_size() && Hardware::try_sync_warps(warps) {
            return;
        }
        with_width!(W => Hardware::sync_lanes(team::lanes::<W>()));
        if warps > 1 {
            if arch::lane() == 0 {
                meet(warps);
            }
            with_width!(W => Hardware::sync_lanes(team::lanes::<W>()));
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
