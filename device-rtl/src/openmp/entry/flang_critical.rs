//! flang's `critical` construct on AMD.
//!
//! flang has all lanes ask for the lock at once. The plugin builds a loop of these calls instead, in
//! which the warp holds the lock and its lanes take turns.

use super::lanes::lanework_sync_lanes;
use super::sync::{__kmpc_critical, __kmpc_end_critical};
use crate::abi::Ident;
use crate::arch::{self, Gpu, Hardware, Lanes};
use crate::openmp::sync::lock::Lock;

/// Has the first of the lanes that are here do `work` for them all, and returns them.
#[inline(always)]
unsafe fn by_first_lane(work: impl FnOnce()) -> Lanes {
    let lanes = arch::active_lanes();
    if lanes.first() == Some(Hardware::lane()) {
        work();
    }
    unsafe { lanework_sync_lanes(lanes.0) };
    lanes
}

/// Returns the lanes that are to have a turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_warp_enter_critical(
    location: *const Ident,
    thread: i32,
    name: Lock,
) -> Lanes {
    unsafe { by_first_lane(|| __kmpc_critical(location, thread, name)) }
}

/// `left` are the lanes that have not had their turn.
#[unsafe(no_mangle)]
pub extern "C" fn __lanework_is_turn(left: Lanes) -> i32 {
    (left.first() == Some(Hardware::lane())).into()
}

/// Waits for the lane whose turn it was, and returns those that are left then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_next_turn(lanes: Lanes, left: Lanes) -> Lanes {
    unsafe { lanework_sync_lanes(lanes.0) };
    left & Lanes::above(left.first().unwrap_or(0))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_warp_leave_critical(
    location: *const Ident,
    thread: i32,
    name: Lock,
) {
    unsafe { by_first_lane(|| __kmpc_end_critical(location, thread, name)) };
}
