//! Loops whose body the runtime calls, once for each iteration from 0, as flang has it.

use super::chunk::Count;
use super::deal;
use super::dispatch::{self, Cursor};
use super::ordered;
use crate::abi::{Kind, Schedule};
use crate::openmp::state::team;
use crate::openmp::sync;

/// Runs a `do` loop. flang neither emits its barrier nor tells of `nowait`, so there always is one.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn in_team<T: Count>(trips: T, chunk: T, body: impl FnMut(T)) {
    deal::among(team::member(), trips, chunk, body);
    // SAFETY: the caller's promise.
    unsafe { sync::barrier() }
}

#[inline(always)]
pub fn in_league<T: Count>(trips: T, chunk: T, body: impl FnMut(T)) {
    deal::among(team::in_league(), trips, chunk, body);
}

/// Runs a `distribute parallel do` loop, which its region ends with.
#[inline(always)]
pub fn in_both<T: Count>(trips: T, chunks: [T; 2], is_unrolled: bool, body: impl FnMut(T)) {
    deal::twice(
        [team::in_league(), team::member()],
        trips,
        chunks,
        is_unrolled,
        body,
    );
}

/// As `in_team`, for a loop with `ordered`.
///
/// # Safety
/// The whole team makes the call.
#[inline(always)]
pub unsafe fn in_order(trips: u64, chunk: u64, mut body: impl FnMut(u64)) {
    let schedule = Schedule {
        kind: Some(Kind::Cyclic),
        is_ordered: true,
    };
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(last) = trips.checked_sub(1) {
            let mut cursor = Cursor {
                chunk: (0, last),
                round: 0,
                has_last: 0,
            };
            dispatch::start(schedule, 0, last, chunk.max(1));
            while dispatch::next(&mut cursor, None) {
                for iteration in cursor.chunk.0..cursor.chunk.1 + 1 {
                    body(iteration);
                    ordered::end_iteration();
                }
            }
            dispatch::finish();
        }
        sync::barrier();
    }
}
