//! Cancellation. clang's barriers are no cancellation points, so only the two directives are.

use super::counted::{self, Flags};
use crate::openmp::state::team;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
#[expect(dead_code, reason = "the compiler passes these")]
pub enum Construct {
    Parallel = 1,
    Loop,
    Sections,
    Taskgroup,
}

impl Construct {
    fn flag(self) -> Flags {
        match self {
            Self::Parallel => Flags::REGION_CANCELLED,
            _ => Flags::WORKSHARE_CANCELLED,
        }
    }
}

/// Cancels the innermost `construct`. Returns true if the caller is to leave it.
pub fn cancel(construct: Construct) -> bool {
    if !team::binds() {
        return true;
    }
    crate::arch::atomic::block::fence();
    counted::cancel(construct.flag());
    // The answer is read back, so that the code after the directive stays after this call. In
    // lockstep, lanes that go on to a barrier could otherwise run first, and wait for this one.
    check(construct)
}

/// Returns true if the caller is to leave the innermost `construct`.
pub fn check(construct: Construct) -> bool {
    let is_cancelled = team::binds() && counted::is_cancelled(construct.flag());
    if is_cancelled && construct == Construct::Parallel {
        counted::go();
    }
    is_cancelled
}
