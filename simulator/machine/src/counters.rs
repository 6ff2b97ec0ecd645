//! Counts of the work that a launch did. They depend on the seed alone, and do not predict time.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub kernel: String,
    pub teams: u64,
    /// Threads in each team.
    pub threads: u32,
    pub warp_instructions: u64,
    /// The most instructions that any one warp ran.
    pub busiest_warp: u64,
    /// The lanes that took part, summed over all warp instructions.
    pub active_lanes: u64,
    /// Arrivals of a warp at a barrier.
    pub barriers: u64,
    /// Warp instructions that moved data between lanes.
    pub shuffles: u64,
    /// Atomic read-modify-write operations, one for each lane.
    pub atomics: u64,
    /// The 32-byte sectors of global memory touched, summed over all warp instructions.
    pub sectors: u64,
}

impl Counters {
    /// Appends one line, so that the launches before a crash are not lost.
    pub(crate) fn append_to(&self, path: &Path) -> std::io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)?
            .write_all(&line)
    }
}

/// The distinct sectors that one instruction touches.
pub(crate) struct Sectors {
    /// Each of 64 lanes can straddle two.
    seen: [u64; 128],
    count: usize,
    highest: u64,
}

impl Sectors {
    #[inline]
    pub fn new() -> Self {
        Self {
            seen: [0; 128],
            count: 0,
            highest: 0,
        }
    }

    #[inline]
    pub fn touch(&mut self, address: u64, size: usize) {
        for sector in address / 32..(address + size as u64).div_ceil(32) {
            if sector > self.highest
                || sector < self.highest && !self.seen[..self.count].contains(&sector)
            {
                self.seen[self.count] = sector;
                self.count += 1;
                self.highest = self.highest.max(sector);
            }
        }
    }

    pub fn count(&self) -> u64 {
        self.count as u64
    }
}
