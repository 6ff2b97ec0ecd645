//! Reductions of objects that cannot be moved, as they own memory or point into themselves.
//!
//! Each thread in turn combines its copy into the original variable, and each team does so under a lock.

use super::team::callers;
use crate::abi::ReduceFlags;
use crate::arch::{Gpu, Hardware, atomic};
use crate::openmp::state::launch;
use crate::openmp::state::member::Member;
use crate::openmp::state::team;
use crate::openmp::sync::{counted, team_barrier};

/// Returns how many turns the caller's team takes: none if it has been cancelled.
///
/// # Safety
/// The whole team makes the call, in its region.
#[inline(always)]
pub unsafe fn in_team() -> u32 {
    if !team::binds() {
        return 1;
    }
    // SAFETY: the whole team is here. After the barrier, none still reads the original.
    unsafe {
        if !counted::all_come() {
            return 0;
        }
        team_barrier();
    }
    team::size()
}

/// Waits until no other team uses the original variables. Returns how many turns this one takes.
///
/// # Safety
/// The `callers` make the call, in a kernel with a teams reduction, and later call `let_go`.
#[inline(always)]
pub unsafe fn hold(flags: ReduceFlags) -> u32 {
    // SAFETY: this reduction counts no teams, so the counter is free to be its lock. The acquire
    // pairs with the release in `let_go`, and the barrier passes it on.
    unsafe {
        if is_own(0) {
            let lock = &raw mut (*launch::environment()).teams_done;
            while atomic::device::swap(lock, 1) != 0 {
                Hardware::rest();
            }
            atomic::device::acquire();
        }
        end();
    }
    let parts = callers().filter(|_| flags.contains(ReduceFlags::BY_LEAGUE));
    parts.unwrap_or(Member::ALONE).count
}

/// # Safety
/// The threads that called `hold` make the call.
#[inline(always)]
pub unsafe fn let_go() {
    // SAFETY: the team has the lock, and after the barrier it is done with the originals.
    unsafe {
        end();
        if is_own(0) {
            atomic::device::release();
            atomic::device::swap(&raw mut (*launch::environment()).teams_done, 0);
        }
    }
}

#[inline(always)]
pub fn is_own(turn: u32) -> bool {
    callers().unwrap_or(Member::ALONE).id == turn
}

/// # Safety
/// The `callers` make the call.
#[inline(always)]
pub unsafe fn end() {
    if callers().is_some() {
        // SAFETY: they are a whole team, or the block outside the region of an SPMD kernel.
        unsafe { team_barrier() }
    }
}
