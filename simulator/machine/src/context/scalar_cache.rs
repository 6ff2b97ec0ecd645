//! The cache of a scalar unit. No store updates it and no fence invalidates it, so a compiler may
//! use it only for memory that does not change during the launch.

use std::collections::HashMap;

use super::{Access, Context};
use crate::{Atomicity, Fault, Kind, is_device};

const LINE: u64 = 64;

/// Each line that a launch has read this way, as it was the first time.
pub(crate) type ScalarLines = HashMap<u64, [u8; LINE as usize]>;

impl Context<'_> {
    /// Reports a scalar load of bytes that have changed since their line may have been cached.
    /// One that counts as atomic is only the first guess of a compare-and-swap, and may be stale.
    pub(super) fn check_scalar_cache(
        &mut self,
        access: Access,
        address: u64,
        count: usize,
    ) -> Result<(), Fault> {
        let size = count * access.size;
        let allocation = self.world.memory.allocation(address);
        let is_checked = !self.world.options.no_checks && is_device(address);
        let Some((base, length)) = allocation.filter(|_| is_checked) else {
            return Ok(());
        };
        let end = address + size as u64;
        for line in (address / LINE * LINE..end).step_by(LINE as usize) {
            let within = |from: u64, to: u64| {
                (from.max(line) - line) as usize..(to.min(line + LINE) - line) as usize
            };
            let (mut now, memory) = ([0; LINE as usize], &self.world.memory);
            memory.read(line.max(base), &mut now[within(base, base + length)])?;
            let cached = self.launch.scalar_lines.entry(line).or_insert(now);
            let is_stale = cached[within(address, end)] != now[within(address, end)];
            if is_stale && access.atomicity == Atomicity::Plain {
                let message = format!(
                    "a scalar load of {size} bytes at {} may get an earlier value from its cache",
                    self.describe(address)
                );
                self.tolerate(Some(self.warp.pc), || Fault::new(Kind::DataRace, message))?;
            }
        }
        Ok(())
    }
}
