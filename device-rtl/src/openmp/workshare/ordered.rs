//! The `ordered` regions of a loop. Each thread waits until the team's turn is its iteration.

use core::ffi::CStr;

use super::dispatch;
use crate::arch::{Gpu, Hardware, atomic};
use crate::common::peers;
use crate::openmp::state::per_thread::per_thread;
use crate::openmp::state::team;
use crate::openmp::sync::counted::{self, Flags};

pub const LOST_LANE: &CStr = c"a thread has aborted, or failed an assertion, in an ordered loop";

/// Turns are compared by their signed difference.
pub const MOST_ITERATIONS: u64 = 1 << 31;

per_thread! {
    fn iteration() -> u32 = ITERATIONS, MORE_ITERATIONS;
}

/// Says which iteration the caller starts, counted from 0.
pub fn start_at(number: u64) {
    // SAFETY: only its thread touches an entry.
    unsafe { iteration().set(number as u32) }
}

/// Returns true if the caller may take a chunk now, having taken `round` so far.
///
/// Lanes in lockstep cannot wait for each other's turns. So they take chunks one lane at a time,
/// in rising order, and the others get empty ones.
#[inline(always)]
pub fn may_take_chunk(round: u64) -> bool {
    if !Hardware::LOCKSTEP {
        return true;
    }
    // SAFETY: these lanes are all here.
    let peers = unsafe { peers::gather() };
    let first = peers.0.0.trailing_zeros();
    let behind = peers.ballot(peers.shuffle(round as u32, first) != round as u32);
    behind.first().unwrap_or(first) == Hardware::lane()
}

/// Waits until all earlier iterations are past their region. Returns false if the caller's is too.
fn await_turn() -> bool {
    in_state!(WaitOrdered, dispatch::turn());
    loop {
        // SAFETY: `start_at` has set the entry, and the loop's turn is only accessed atomically.
        let ahead = unsafe {
            iteration()
                .get()
                .wrapping_sub(atomic::block::load(dispatch::turn()))
        };
        // A thread that has left a cancelled region will not take its turns.
        if ahead as i32 <= 0 || counted::is_cancelled(Flags::REGION_CANCELLED) {
            // Pairs with the release in `leave`.
            atomic::block::acquire();
            return ahead == 0;
        }
        Hardware::pause();
    }
}

pub fn enter() {
    if team::binds() {
        await_turn();
    }
}

pub fn leave() {
    if team::binds() {
        atomic::block::release();
        // SAFETY: the loop's turn is only accessed atomically.
        unsafe { atomic::block::add(dispatch::turn(), 1) };
    }
}

/// Passes the turn on if the iteration had no `ordered` region.
pub fn end_iteration() {
    if team::binds() {
        if await_turn() {
            leave();
        }
        // SAFETY: only its thread touches an entry.
        unsafe { iteration().set(iteration().get() + 1) }
    }
}
