//! Lanes that take turns in a `critical` region, and the call with which they wait for each other.
//!
//! Where lanes run in lockstep, one that aborts in its turn never comes back, and the rest of its
//! warp must stop the kernel for it. `openmp::sync::lockstep` does the same for the other waits.

use super::started;
use crate::abi::MAX_WARPS;
use crate::arch::{self, Console, Gpu, Hardware, Lanes, Warp, shared, uses, with_width};
use crate::lane_mask::LaneMask;

shared! {
    /// How many `critical` regions the lanes of each warp are in.
    static CRITICALS: [u8; MAX_WARPS];
}

/// Returns true if a lane that is on its way to stop the kernel may be held back by its warp.
#[inline(always)]
pub fn may_lose_lanes() -> bool {
    Hardware::LOCKSTEP && (uses::stops() || uses::traps() || cfg!(feature = "checked"))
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
        // SAFETY: one lane of the warp is here at a time.
        unsafe {
            let count = CRITICALS.at(arch::warp());
            count.set(count.get().wrapping_add_signed(change));
        }
    }
}

/// Stops the kernel if one of `lanes`, which take turns in a `critical` region, has not come back.
#[inline(always)]
fn end_turn(lanes: Lanes) {
    // SAFETY: the kernel's start has set the entry.
    let is_in_critical = || started::is_known() && unsafe { CRITICALS.at(arch::warp()).get() } != 0;
    if may_lose_lanes() && lanes & !arch::active_lanes() != Lanes::NONE && is_in_critical() {
        let message = c"a thread has aborted, or failed an assertion, inside a critical construct";
        checked!(crate::debug::report::ensure(false, message));
        if uses::stops() || Hardware::can_stop_cheaply() {
            // SAFETY: the string ends in NUL. The call around this one has ruled out a conversion.
            unsafe { Hardware::stop(message.as_ptr()) }
        }
        Hardware::trap();
    }
}

/// Waits for `lanes`. clang calls it after each turn, and `peers` calls it to steer OpenMPOpt, so it
/// is the one function that is exported from outside an `entry` folder.
///
/// OpenMPOpt must see those calls, and then removes the `noinline`.
///
/// # Safety
/// The caller is in `lanes`, and every live lane in it makes the call with the same mask.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe extern "C" fn __kmpc_syncwarp(lanes: u64) {
    end_turn(LaneMask(lanes));
    // SAFETY: the caller's promise.
    with_width!(W => unsafe { Hardware::sync_lanes(LaneMask::<W>::from_wide(lanes)) })
}
