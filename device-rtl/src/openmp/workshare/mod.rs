//! Loops that threads or teams share.

pub mod chunk;
pub mod deal;
pub mod plan;

#[cfg(gpu)]
pub(crate) mod callback;
#[cfg(gpu)]
pub(crate) mod dispatch;
#[cfg(gpu)]
pub(crate) mod distribute;
#[cfg(gpu)]
pub(crate) mod doacross;
#[cfg(gpu)]
pub(crate) mod ordered;

#[cfg(gpu)]
use crate::{
    arch,
    openmp::state::{launch, member::Member, team},
    openmp::workshare::chunk::{Count, Share},
};

/// Returns the calling thread's share of a static loop, or of a list of sections.
#[cfg(gpu)]
#[inline(always)]
pub(crate) fn static_share<T: Count>(lower: T, upper: T, chunk: Option<T>) -> Share<T> {
    if !team::binds() {
        // clang steps through a combined construct's iterations by the stride, so a chunk counts.
        return Member::ALONE.share(lower, upper, chunk);
    }
    let mut member = team::member();
    let is_combined = || distribute::teams_at_work(arch::warp()).is_some();
    if chunk.is_none() && launch::reduces_across_teams() && is_combined() {
        // The team's chunk may be longer than one round: see `distribute::owns_last`.
        member = member.rotated(upper - lower);
    }
    member.share(lower, upper, chunk)
}
