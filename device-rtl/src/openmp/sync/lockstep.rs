//! Lanes that are on their way to stop the kernel, where lanes run in lockstep.
//!
//! A call that does not return is a way out of every loop, so the compiler may hold its lane back
//! until the rest of the warp has finished. If those first wait for that lane, nothing ever stops
//! the kernel. So each such wait looks for lost lanes, in programs that can lose one.

use core::ffi::CStr;

use super::counted::{self, Flags};
use crate::abi::MAX_WARPS;
use crate::arch::{self, Gpu, Hardware, Lanes, shared, uses};
use crate::openmp::state::{started, team};

shared! {
    /// How many `critical` regions the lanes of each warp are in.
    static CRITICALS: [u8; MAX_WARPS];
}

#[inline(always)]
fn may_lose_lanes() -> bool {
    Hardware::LOCKSTEP && (uses::stops() || uses::traps() || cfg!(feature = "checked"))
}

/// Stops the kernel in place of a lost lane, with a message if that lane could have had one.
#[inline(always)]
pub fn fail(message: &'static CStr) -> ! {
    match uses::stops() {
        true => Hardware::fail(message),
        false => Hardware::fail_cheaply(message),
    }
}

/// Every thread calls this at the kernel's start.
#[inline(always)]
pub fn init() {
    if may_lose_lanes() {
        // SAFETY: the lanes of the warp write together.
        unsafe { CRITICALS.at(arch::warp()).set(0) }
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
pub fn end_turn(lanes: Lanes) {
    // SAFETY: the kernel's start has set the entry.
    let is_in_critical = || started::is_known() && unsafe { CRITICALS.at(arch::warp()).get() } != 0;
    if may_lose_lanes() && lanes & !arch::active_lanes() != Lanes::NONE && is_in_critical() {
        fail(c"a thread has aborted, or failed an assertion, inside a critical construct");
    }
}

/// Returns true if some lanes that the team has in this warp are neither here nor cancelled.
#[inline(always)]
pub fn has_lost_lanes() -> bool {
    may_lose_lanes()
        && arch::active_lanes().count() != arch::lanes_among(team::size())
        && !counted::is_cancelled(Flags::CANCELLED)
}

#[inline(always)]
pub fn expect_all_lanes(message: &'static CStr) {
    if has_lost_lanes() {
        fail(message);
    }
}

/// Returns true in one lane of a warp whose lanes are all here, unless they are lost.
#[inline(always)]
pub fn is_leader() -> bool {
    match may_lose_lanes() {
        true => arch::active_lanes().first() == Some(Hardware::lane()),
        false => arch::lane() == 0,
    }
}
