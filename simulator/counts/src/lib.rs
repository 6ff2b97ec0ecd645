//! What `lanework-sim --profile` writes and `lanework profile` reads. No count is a time.

mod occupancy;

use std::ops::AddAssign;

pub use occupancy::{Limit, Multiprocessor, Occupancy, Resources};
use serde::{Deserialize, Serialize};

/// The work of some instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Each counts once for the lanes that ran it together.
    pub warp_instructions: u64,
    /// The lanes that took part, summed over all warp instructions.
    pub active_lanes: u64,
    /// Arrivals of a warp at a barrier.
    pub barriers: u64,
    /// Warp instructions that moved data between lanes.
    pub shuffles: u64,
    /// Atomic read-modify-write operations, one for each lane.
    pub atomics: u64,
    /// A warp's accesses to global memory.
    pub requests: u64,
    /// The 32-byte sectors that each request touched, summed.
    pub sectors: u64,
    /// The same if each request's bytes had been side by side.
    pub fewest_sectors: u64,
}

impl Tally {
    fn combine(self, other: Self, each: fn(u64, u64) -> u64) -> Self {
        Self {
            warp_instructions: each(self.warp_instructions, other.warp_instructions),
            active_lanes: each(self.active_lanes, other.active_lanes),
            barriers: each(self.barriers, other.barriers),
            shuffles: each(self.shuffles, other.shuffles),
            atomics: each(self.atomics, other.atomics),
            requests: each(self.requests, other.requests),
            sectors: each(self.sectors, other.sectors),
            fewest_sectors: each(self.fewest_sectors, other.fewest_sectors),
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        self.combine(earlier, |now, then| now - then)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, |a, b| a + b);
    }
}

/// All launches of one kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub symbol: String,
    pub launches: u64,
    /// The grid of the launch that did the most. The resources and the occupancy are its too.
    pub teams: u64,
    pub threads: u32,
    pub warp_size: u32,
    pub resources: Resources,
    pub occupancy: Occupancy,
    pub places: Vec<Place>,
}

/// The instructions that came from one place in the source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// Files and lines, the innermost inlined function's first. There may be none.
    pub lines: Vec<(String, u32)>,
    pub tally: Tally,
}
