//! Ordinary host memory, as kernels reach it under `--unified-memory`.
//!
//! A mapping of the process becomes a region when a kernel first touches it. The host may change
//! its mappings later, so these regions last only while some launch runs.

use super::{HostBytes, Layout, Memory, Region, Storage};

impl Memory {
    /// Makes a region of the host's mapping around `address`, unless there is one or no mapping.
    #[cold]
    pub(crate) fn borrow_from_host(&mut self, address: u64) {
        let end_of = |(base, slot)| base + self.region(slot).layout.size.max(1);
        let after = self.below(address).map_or(0, end_of);
        if after > address {
            return;
        }
        let before = self.index.range(address..).next();
        let before = before.map_or(u64::MAX, |(&base, _)| base);
        let maps = proc_maps::get_process_maps(std::process::id() as _).unwrap_or_default();
        let range =
            |map: &proc_maps::MapRange| map.start() as u64..(map.start() + map.size()) as u64;
        let Some(map) = maps
            .iter()
            .find(|map| map.is_read() && range(map).contains(&address))
        else {
            return;
        };
        let (start, end) = (range(map).start.max(after), range(map).end.min(before));
        // SAFETY: the range is mapped, and `read_only` keeps kernels from writing what they may
        // not. A program that unmaps memory which its running kernel uses would fault on a GPU too.
        let bytes = unsafe { HostBytes::new(start as usize, (end - start) as usize) };
        let layout = Layout::of_size(end - start);
        let mut region = Region::new("the host's memory", layout, Storage::Host(bytes));
        (region.read_only, region.is_borrowed) = (!map.is_write(), true);
        self.insert(start, region);
        self.borrowed.push(start);
    }

    pub(crate) fn return_to_host(&mut self) {
        for start in self.borrowed.drain(..) {
            let slot = self.index.remove(&start).expect("only this removes them");
            self.regions[slot] = None;
            self.vacant.push(slot);
        }
    }
}
