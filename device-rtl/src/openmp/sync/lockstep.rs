//! Waiting where lanes run in lockstep, and the lanes that are on their way to stop the kernel.
//!
//! A call that does not return is a way out of every loop, so the compiler may hold its lane back
//! until the rest of the warp has finished. If those first wait for that lane, nothing ever stops
//! the kernel. So each such wait looks for lost lanes, in programs that can lose one.

use core::ffi::CStr;

use super::counted::{self, Flags};
use crate::arch::{self, Gpu, Hardware};
use crate::common::turns::may_lose_lanes;
use crate::common::{console, peers};
use crate::openmp::state::team;

/// Stops the kernel in place of a lost lane, with a message if that lane could have had one.
#[inline(always)]
pub fn fail(message: &'static CStr) -> ! {
    console::fail_cheaply(message)
}

/// Lets any other thread run for a moment, in a loop that waits for one.
pub fn pause_for_thread() {
    if Hardware::LOCKSTEP && Hardware::lane() != 0 {
        console::fail_cheaply(
            c"a lane of a bare kernel, or of one built without the plugin, waits for another thread, in lockstep",
        );
    }
    Hardware::pause();
}

/// Returns true if the caller may leave the head of the loop in which its warp's lanes take turns: it
/// has a wait to try again, or no lane has.
///
/// # Safety
/// The lanes that are in that loop make the call together.
#[inline(always)]
pub unsafe fn has_turn(waits: bool) -> bool {
    // SAFETY: the caller's promise.
    let any_waits = unsafe { peers::gather() }.any(waits);
    if any_waits {
        Hardware::pause();
    }
    waits || !any_waits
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
