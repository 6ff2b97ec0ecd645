//! The heap behind a kernel's `malloc`. Each block is its own allocation, so all checks apply.

use std::collections::HashMap;

use lanework_machine::{Fault, Kind, Layout, Memory};
use parking_lot::Mutex;

/// Blocks are charged in these units, which are also their alignment on hardware.
const UNIT: u64 = 16;

struct State {
    limit: u64,
    used: u64,
    blocks: HashMap<u64, u64>,
}

pub struct Heap(Mutex<State>);

impl Default for Heap {
    /// CUDA's default of 8 MiB.
    fn default() -> Self {
        Self(Mutex::new(State {
            limit: 8 << 20,
            used: 0,
            blocks: HashMap::new(),
        }))
    }
}

impl Heap {
    pub fn limit(&self) -> u64 {
        self.0.lock().limit
    }

    pub fn set_limit(&self, bytes: u64) {
        self.0.lock().limit = bytes;
    }

    pub(crate) fn allocate(&self, size: u64, memory: &mut Memory) -> Option<u64> {
        let mut heap = self.0.lock();
        let charge = size.max(1).checked_next_multiple_of(UNIT)?;
        if charge > heap.limit.saturating_sub(heap.used) {
            return None;
        }
        let address = memory.allocate("a block from malloc", Layout::of_size(size))?;
        heap.used += charge;
        heap.blocks.insert(address, charge);
        Some(address)
    }

    pub(crate) fn free(&self, address: u64, memory: &mut Memory) -> Result<(), Fault> {
        if address == 0 {
            return Ok(());
        }
        memory.free(address)?;
        let mut heap = self.0.lock();
        let foreign = || {
            Fault::new(
                Kind::InvalidFree,
                "free of memory that malloc did not return",
            )
        };
        heap.used -= heap.blocks.remove(&address).ok_or_else(foreign)?;
        Ok(())
    }
}
