//! Reductions of arrays that a loop only updates, as it does a histogram's bins.
//!
//! The team has one copy in shared memory, which its threads update atomically. If there is no room
//! for one, or no team, they update the original.

use core::ffi::c_void;

use crate::abi::TeamArray;
use crate::openmp::state::member::Member;
use crate::openmp::state::team;
use crate::openmp::sync;

/// Visits the elements that the caller looks after, which are the same ones at both ends.
#[inline(always)]
fn for_own_elements(array: TeamArray, mut visit: impl FnMut(u32)) {
    let Member {
        id: mut index,
        count,
    } = team::member();
    // Most teams have a thread for each element, and so skip the loop with its division.
    if index < array.length {
        visit(index);
        while count < array.length - index {
            index += count;
            visit(index);
        }
    }
}

#[inline(always)]
fn has_copy(array: TeamArray) -> bool {
    array.length != 0 && team::binds()
}

/// Returns the array that the threads are to update.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn start(array: TeamArray) -> *mut c_void {
    if !has_copy(array) {
        return array.original;
    }
    // SAFETY: each element has one writer, which also was its last reader, and the barrier follows.
    unsafe {
        for_own_elements(array, |index| array.clear(index));
        sync::barrier();
    }
    array.copy
}

/// Combines the team's copy into the original, by `update(element, value)`.
///
/// # Safety
/// The whole team makes the call, after `start`.
#[inline(always)]
pub unsafe fn finish(array: TeamArray, update: impl Fn(*mut c_void, u64)) {
    if !has_copy(array) {
        return;
    }
    // SAFETY: the barrier follows every update of the copy.
    unsafe {
        sync::barrier();
        for_own_elements(array, |index| {
            let value = array.get(index);
            if value != array.identity {
                update(array.element(array.original, index), value);
            }
        });
    }
}
