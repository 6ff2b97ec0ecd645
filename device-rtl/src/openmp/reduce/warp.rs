//! Reductions across the lanes of one warp.
//!
//! `absorb(delta)` shuffles the value of the lane `delta` above, and combines it into the
//! caller's unless `delta` is 0. All lanes call it the same number of times.

use super::tree;
use crate::arch::{Gpu, Hardware, Warp, with_width};
use crate::lane_mask::{LaneMask, Width};

/// Folds the values of all lanes into lane 0. The other lanes' values are spoilt.
#[inline(always)]
pub fn full(mut absorb: impl FnMut(u32)) {
    with_width!(W => for delta in tree::full::<W>() {
        absorb(delta);
    });
}

/// Folds the values of the threads `0..count` into lane 0 of each warp, spoiling the others.
/// The caller is number `thread`, counted from a warp's start.
#[inline(always)]
pub fn contiguous(thread: u32, count: u32, mut absorb: impl FnMut(u32)) {
    with_width!(W => for delta in tree::contiguous::<W>(thread, count) {
        absorb(delta);
    });
}

/// Folds the values of any set of `lanes` into the first. The other lanes' values are spoilt.
///
/// # Safety
/// Exactly `lanes` make the call.
#[inline(always)]
pub unsafe fn any<W: Width>(lanes: LaneMask<W>, mut absorb: impl FnMut(u32))
where
    Hardware: Warp<W>,
{
    if lanes == LaneMask::all() {
        return full(absorb);
    }
    if lanes == LaneMask::lowest(lanes.count()) {
        return contiguous(Hardware::lane(), lanes.count(), absorb);
    }
    let mut holders = lanes;
    while holders.count() > 1 {
        let (delta, stays) = tree::scattered(Hardware::lane(), holders);
        absorb(delta);
        // SAFETY: `holders` is the same in all of `lanes`, so they all come here.
        holders = unsafe { Hardware::ballot(lanes, stays) };
    }
}
