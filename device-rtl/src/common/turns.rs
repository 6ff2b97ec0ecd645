//! Lanes that take turns in a `critical` region.
//!
//! Where lanes run in lockstep, one that aborts in its turn never comes back, and the rest of its
//! warp must stop the kernel for it. `openmp::sync::lockstep` does the same for the other waits.

use crate::abi::MAX_WARPS;
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::{self, Console, Gpu, Hardware, Lanes, shared};

shared! {
    /// How many `critical` regions the lanes of each warp are in.
    static CRITICALS: [u8; MAX_WARPS];
}

/// Returns true if a lane that is on its way to stop the kernel may be held back by its warp.
#[inline(always)]
pub fn may_lose_lanes() -> bool {
    Hardware::LOCKSTEP && (facts::has(Facts::STOPS | Facts::TRAPS) || cfg!(feature = "checked"))
}

/// # Safety
/// Every thread calls this at the kernel's start.
#[inline(always)]
pub unsafe fn init() {
    if may_lose_lanes() {
        // SAFETY: the lanes of the warp all store 0, and none is in a `critical` region yet.
        unsafe { CRITICALS.at(arch::warp()).set_with_warp(0) }
    }
}

#[inline(always)]
pub fn count_critical(change: i8) {
    if may_lose_lanes() {
        // SAFETY: one lane of the warp is here at a time. The store is volatile, as the compiler
        // takes it for dead in a lane that goes on to a trap.
        unsafe {
            let count = CRITICALS.at(arch::warp());
            count
                .as_ptr()
                .write_volatile(count.get().wrapping_add_signed(change));
        }
    }
}

/// Stops the kernel if one of `lanes`, which take turns in a `critical` region, has not come back.
#[inline(always)]
pub fn end_turn(lanes: Lanes) {
    // SAFETY: the kernel's start has set the entry.
    let is_in_critical = || facts::has_state() && unsafe { CRITICALS.at(arch::warp()).get() } != 0;
    if may_lose_lanes() && lanes & !arch::active_lanes() != Lanes::NONE && is_in_critical() {
        let message = c"a thread has aborted, or failed an assertion, inside a critical construct";
        checked!(crate::debug::report::ensure(false, message));
        if Hardware::can_stop_cheaply() {
            // SAFETY: the string ends in NUL.
            unsafe { Hardware::stop(message.as_ptr()) }
        }
        Hardware::trap();
    }
}
