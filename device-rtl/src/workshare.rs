//! Loops with a static schedule.

use crate::arch::{Gpu, Hardware};
use crate::logic::chunk::{Count, Member, Share};
use crate::state::launch::{self, Mode};
use crate::state::team;

/// Returns the calling thread's share of a worksharing loop, or of a list of sections.
#[inline(always)]
pub fn among_threads<T: Count>(lower: T, upper: T, chunk: Option<T>) -> Share<T> {
    team::member().share(lower, upper, chunk)
}

/// Returns the calling team's share of a `distribute` loop.
#[inline(always)]
pub fn among_teams<T: Count>(lower: T, upper: T, chunk: Option<T>) -> Share<T> {
    let mut share = team::in_league().share(lower, upper, chunk);
    if launch::mode() == Mode::Spmd {
        // Here clang gives each thread its own copy of the team's `lastprivate` variables, and has
        // every thread that is told `last` write it out. Only one of them holds the value.
        let first = match chunk {
            Some(chunk) => upper - (upper - lower) % chunk.max(T::from(1)),
            None => share.lower,
        };
        let thread = Member {
            id: Hardware::thread(),
            count: Hardware::block_size(),
        };
        share.last &= thread.share(first, upper, Some(T::from(1))).last;
    }
    share
}
