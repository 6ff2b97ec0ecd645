//! Loads, stores and atomic operations, a whole warp at a time.
//!
//! The interpreter checks first, with [`Context::require_defined`], that the addresses are defined.

use std::sync::Arc;

use super::resolve::Span;
use super::{Context, Origin};
use crate::counters::Sectors;
use crate::memory::Storage;
use crate::order::Record;
use crate::{Atomicity, Fault, Lanes, Value, is_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Any of the others, told apart by the address.
    Generic,
    Global,
    /// Addressed by offset.
    Shared,
    /// The lane's stack, addressed by offset or by a generic address.
    Private,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    /// Bytes for each lane, from 1 to 16.
    pub size: usize,
    /// The power of two that the address must be a multiple of.
    pub align: usize,
    pub atomicity: Atomicity,
}

impl Access {
    /// A plain access, aligned to its size.
    pub fn plain(space: Space, size: usize) -> Self {
        Self {
            space,
            size,
            align: size.next_power_of_two(),
            atomicity: Atomicity::Plain,
        }
    }
}

#[inline(always)]
fn differ(a: Value, b: Value, size: usize) -> bool {
    (a.bits ^ b.bits) << (128 - 8 * size) != 0
}

impl Context<'_> {
    /// Reads `address(lane)` for each lane, and passes what it finds to `deliver`.
    #[inline]
    pub fn load(
        &mut self,
        access: Access,
        lanes: Lanes,
        address: impl Fn(usize) -> u64,
        deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        self.access::<true, false>(access, lanes, address, |_, old| old, deliver)
    }

    /// Writes `value(lane)` to `address(lane)` for each lane, in ascending order.
    #[inline]
    pub fn store(
        &mut self,
        access: Access,
        lanes: Lanes,
        address: impl Fn(usize) -> u64,
        value: impl Fn(usize) -> Value,
    ) -> Result<(), Fault> {
        self.access::<false, true>(access, lanes, address, |lane, _| value(lane), |_, _| {})
    }

    /// For each lane in turn, atomically replaces the `old` value at `address(lane)` by
    /// `new(lane, old)`, and passes `old` to `deliver`.
    #[inline]
    pub fn update(
        &mut self,
        access: Access,
        lanes: Lanes,
        address: impl Fn(usize) -> u64,
        new: impl Fn(usize, Value) -> Value,
        deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        self.launch.counters.atomics += lanes.len() as u64;
        self.access::<true, true>(access, lanes, address, new, deliver)
    }

    /// Reads `count` consecutive pieces of `access.size` bytes once for the whole warp, as a
    /// scalar unit does, and passes each to `deliver` with its index. `count` is at most 64.
    pub fn load_scalar(
        &mut self,
        access: Access,
        address: u64,
        count: usize,
        deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        let piece = |index| address.wrapping_add((index * access.size) as u64);
        let lane = self.warp.active.first().unwrap_or(0);
        self.load(access, Lanes::below(count), piece, deliver)
            .map_err(|fault| fault.in_lane(lane))
    }

    #[inline(always)]
    fn access<const READS: bool, const WRITES: bool>(
        &mut self,
        access: Access,
        lanes: Lanes,
        address: impl Fn(usize) -> u64,
        new: impl Fn(usize, Value) -> Value,
        mut deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        let size = access.size;
        let mut record = Record::new(&self.warp.actor, self.warp.pc, WRITES, access.atomicity);
        let mut span = Span::default();
        let mut sectors = Sectors::new();
        let mut previous = None;
        let mut changed = false;
        let mut received = std::ptr::null();
        for lane in lanes {
            let address = self.generic(access, lane, address(lane))?;
            let old = if is_stack(address) {
                let offset = self.stack_offset(lane, address, size, WRITES)?;
                let bytes = &mut self.warp.stacks[lane].bytes;
                let old = if READS {
                    bytes.read(offset, size)
                } else {
                    Value::default()
                };
                if WRITES {
                    bytes.write(offset, size, new(lane, old));
                }
                old
            } else {
                if !span.holds(address, size) {
                    span = self
                        .span(address, size, WRITES)
                        .map_err(|f| f.in_lane(lane))?;
                }
                let offset = (address - span.base) as usize;
                let region = match span.slot {
                    Some(slot) => self.world.memory.region_mut(slot),
                    None => &mut *self.shared,
                };
                // A warp is one actor, so its lanes' accesses to one address are one event.
                if previous.replace(address) != Some(address) {
                    if span.slot.is_some() {
                        sectors.touch(address, size);
                    }
                    // The host can end a wait on its own memory at any time.
                    changed |=
                        access.atomicity.is_atomic() && matches!(region.storage, Storage::Host(_));
                    if !self.world.options.no_checks && !region.read_only {
                        let (actor, overlap) = (&mut self.warp.actor, &self.launch.overlap);
                        record.lane = lane as u8;
                        if let Err(old) = region.shadow.record(offset, size, record, actor, overlap)
                        {
                            let present = region.read(offset, size);
                            let rewrites = record.is_unmarked_write()
                                && old.is_unmarked_write()
                                && !differ(present, new(lane, present), size);
                            if !rewrites {
                                return Err(self.race(address, size, record, old));
                            }
                        }
                        let shadow = &mut region.shadow;
                        if let Some(scope) = access.atomicity.scope() {
                            if READS
                                && let Some(message) = shadow.message(offset, overlap)
                                && (WRITES || received != Arc::as_ptr(message))
                            {
                                received = Arc::as_ptr(message);
                                actor.receive(message, scope);
                            }
                            if WRITES && !READS {
                                shadow.replace_message(offset, actor.message(scope));
                            } else if WRITES && let Some(message) = actor.message(scope) {
                                shadow.extend_message(offset, message, overlap);
                            }
                        }
                    }
                }
                if WRITES {
                    region.update(offset, size, |old| {
                        let new = new(lane, old);
                        changed |= differ(old, new, size);
                        new
                    })
                } else {
                    region.read(offset, size)
                }
            };
            if READS {
                if old.undefined != 0 {
                    self.note_origin(lane, Origin::Memory(address));
                }
                deliver(lane, old);
            }
        }
        self.launch.counters.sectors += sectors.count();
        if changed {
            self.world.progress.made();
        } else if READS
            && access.atomicity.is_atomic()
            && let Some(address) = previous
            && self.warp.polls.note(address, self.warp.instructions)
        {
            self.world.progress.polls += 1;
            self.polling = true;
        }
        Ok(())
    }
}
