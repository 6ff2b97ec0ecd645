//! Loops that threads or teams share.

pub mod callback;
pub mod dispatch;
pub mod distribute;
pub mod doacross;
pub mod ordered;

use crate::arch;
use crate::logic::chunk::{Count, Share};
use crate::state::{launch, team};

/// Returns the calling thread's share of a static loop, or of a list of sections.
#[inline(always)]
pub fn static_share<T: Count>(lower: T, upper: T, chunk: Option<T>) -> Share<T> {
    if !team::binds() {
        return Share::whole(lower, upper);
    }
    let mut member = team::member();
    let is_combined = || distribute::teams_at_work(arch::warp()).is_some();
    if chunk.is_none() && launch::reduces_across_teams() && is_combined() {
        // The team's chunk may be longer than one round: see `distribute::owns_last`.
        member = member.rotated(upper - lower);
    }
    member.share(lower, upper, chunk)
}
