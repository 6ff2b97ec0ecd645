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
    abi::Static,
    openmp::state::team,
    openmp::workshare::chunk::{Count, Share},
};

/// Returns the calling thread's share of a static loop, or of a list of sections.
#[cfg(gpu)]
#[inline(always)]
pub(crate) fn static_share<T: Count>(lower: T, upper: T, schedule: Static<T>) -> Share<T> {
    let member = team::member();
    match schedule {
        // The region was given the whole loop, which starts at 0.
        Static::Grid => distribute::in_grid(member).share(T::from(0), upper),
        Static::Chunks(chunk) => member.share(lower, upper, Some(chunk)),
        _ => member.share(lower, upper, None),
    }
}
