//! Counts of the work that a launch did. They depend on the seed alone, and do not predict time.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use lanework_counts::Tally;
use serde::{Deserialize, Serialize};

use crate::fail;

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
    /// The warps' accesses to global memory.
    pub requests: u64,
    /// The sectors that they would have touched with each one's bytes side by side.
    pub fewest_sectors: u64,
}

impl Counters {
    #[inline]
    pub(crate) fn count_request(&mut self, bytes: usize, sectors: u64) {
        self.requests += 1;
        self.sectors += sectors;
        self.fewest_sectors += (bytes as u64).div_ceil(SECTOR);
    }

    pub(crate) fn tally(&self) -> Tally {
        Tally {
            warp_instructions: self.warp_instructions,
            active_lanes: self.active_lanes,
            barriers: self.barriers,
            shuffles: self.shuffles,
            atomics: self.atomics,
            requests: self.requests,
            sectors: self.sectors,
            fewest_sectors: self.fewest_sectors,
        }
    }
}

/// Appends a line of JSON, so that those before a crash are not lost. Ends the process if it cannot.
pub(crate) fn append_line(path: &Path, value: &impl Serialize) {
    let append = || {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(&line)
    };
    append().unwrap_or_else(|error| fail(format!("cannot write {}: {error}", path.display())));
}

/// The unit in which global memory is fetched.
pub(crate) const SECTOR: u64 = 32;

/// Counts the distinct sectors that accesses of `size` bytes touch.
#[inline]
pub(crate) fn sectors(addresses: impl Iterator<Item = u64> + Clone, size: usize) -> u64 {
    let range = |address: u64| address / SECTOR..(address + size as u64).div_ceil(SECTOR);
    // Lanes usually go upward through memory, and then one pass is enough.
    let (mut count, mut end, mut previous, mut ascending) = (0, 0, 0, true);
    for address in addresses.clone() {
        let touched = range(address);
        ascending &= address >= previous;
        count += touched.end.saturating_sub(touched.start.max(end));
        (end, previous) = (touched.end, address);
    }
    if ascending {
        return count;
    }
    let mut all = Vec::with_capacity(64);
    addresses.for_each(|address| all.extend(range(address)));
    all.sort_unstable();
    all.chunk_by(u64::eq).count() as u64
}

#[cfg(test)]
mod tests {
    use super::sectors;

    #[test]
    fn each_sector_counts_once() {
        assert_eq!(sectors((0..32).map(|lane| 64 + 4 * lane), 4), 4);
        assert_eq!(sectors((0..32).rev().map(|lane| 64 + 4 * lane), 4), 4);
        assert_eq!(sectors([64, 64, 92, 4096].into_iter(), 8), 3);
        assert_eq!(sectors([64, 4096, 64].into_iter(), 8), 2);
    }
}
