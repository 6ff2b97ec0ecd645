//! Loads, stores and atomic operations, a whole warp at a time.
//!
//! The interpreter checks first, with [`Context::require_defined`], that the addresses are defined.

use super::races::{Visit, Visitors};
use super::resolve::{Addresses, MAX_LANES};
use super::{Context, Origin};
use crate::counters::sectors;
use crate::memory::Storage;
use crate::{Atomicity, Fault, Lanes, Value};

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

/// Calls `again(first, lane)` for each lane whose address is that of an earlier one, `first`.
#[inline]
fn find_repeats(lanes: Lanes, addresses: &Addresses, mut again: impl FnMut(usize, usize)) {
    const SLOTS: usize = 4 * MAX_LANES;
    const FREE: u8 = u8::MAX;
    let mut table = [FREE; SLOTS];
    for lane in lanes {
        let hash = addresses[lane].wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (hash >> (u64::BITS - SLOTS.ilog2())) as usize;
        while table[slot] != FREE && addresses[usize::from(table[slot])] != addresses[lane] {
            slot = (slot + 1) % SLOTS;
        }
        match table[slot] {
            FREE => table[slot] = lane as u8,
            first => again(first.into(), lane),
        }
    }
}

/// Repeats a loop for the usual sizes, so that each is compiled with its size known.
macro_rules! with_size {
    ($size:expr, |$name:ident| $body:expr) => {
        match $size {
            $name @ 4 => $body,
            $name @ 8 => $body,
            $name => $body,
        }
    };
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
        self.access::<true, false>(access, lanes, false, address, |_, old| old, deliver)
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
        self.access::<false, true>(
            access,
            lanes,
            false,
            address,
            |lane, _| value(lane),
            |_, _| {},
        )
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
        self.access::<true, true>(access, lanes, false, address, new, deliver)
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
        self.access::<true, false>(
            access,
            Lanes::below(count),
            true,
            piece,
            |_, old| old,
            deliver,
        )
        .and_then(|()| self.check_scalar_cache(access, address, count))
        .map_err(|fault| fault.in_lane(lane))
    }

    /// If it `is_scalar`, then `lanes` only number the pieces of one access by all active lanes.
    #[inline(always)]
    fn access<const READS: bool, const WRITES: bool>(
        &mut self,
        access: Access,
        lanes: Lanes,
        is_scalar: bool,
        address: impl Fn(usize) -> u64,
        new: impl Fn(usize, Value) -> Value,
        mut deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        let mut addresses = [0; MAX_LANES];
        lanes
            .into_iter()
            .for_each(|lane| addresses[lane] = address(lane));
        let on_stack = self.make_generic(access, lanes, &mut addresses)?;
        let (mut changed, mut tainted) = (false, Lanes::NONE);
        let mut deliver = |lane, old: Value| {
            if READS {
                tainted.0 |= u64::from(old.undefined != 0) << lane;
                deliver(lane, old);
            }
        };

        if !on_stack.is_empty() {
            self.reserve_stacks(on_stack, &addresses, access.size, WRITES)?;
            with_size!(access.size, |size| for lane in on_stack {
                let (bytes, offset) = (
                    &mut self.warp.stacks[lane].bytes,
                    addresses[lane] as u32 as usize,
                );
                let old = if READS {
                    bytes.read(offset, size)
                } else {
                    Value::default()
                };
                if WRITES {
                    bytes.write(offset, size, new(lane, old));
                }
                deliver(lane, old);
            });
        }

        // A store is never a step of an update on part of a word, however atomic it may be.
        let bounded = if READS {
            access
        } else {
            Access::plain(access.space, access.size)
        };
        let mut rest = lanes - on_stack;
        while let Some(first) = rest.first() {
            let span = self
                .span(bounded, addresses[first], WRITES)
                .map_err(|fault| fault.in_lane(first))?;
            let inside = rest.filter(|lane| span.holds(addresses[lane], access.size));
            rest -= inside;
            let visit = Visit {
                access,
                span,
                reads: READS,
                writes: WRITES,
                consecutive: false,
                visitors: match is_scalar {
                    true => Visitors::Active,
                    false => Visitors::Each(Lanes::NONE),
                },
            };
            self.order_lanes(visit, inside, &addresses, &new)?;

            let offset = |lane: usize| (addresses[lane] - span.base) as usize;
            let who = (self.warp.actor.view.team, self.warp.place.warp);
            match &mut span.region(&mut self.world.memory, self.shared).storage {
                Storage::Device(bytes) if let Some(trace) = &mut self.world.trace => {
                    for lane in inside {
                        let old = bytes.read(offset(lane), access.size);
                        let new = new(lane, old);
                        trace.note(who, addresses[lane], access.size, READS, [old, new]);
                        changed |= differ(old, new, access.size);
                        bytes.write(offset(lane), access.size, new);
                        deliver(lane, old);
                    }
                }
                Storage::Device(bytes) => with_size!(access.size, |size| for lane in inside {
                    let old = bytes.read(offset(lane), size);
                    if WRITES {
                        let new = new(lane, old);
                        changed |= differ(old, new, size);
                        bytes.write(offset(lane), size, new);
                    }
                    deliver(lane, old);
                }),
                Storage::Host(bytes) => {
                    // The host can end a wait on its own memory at any time.
                    if WRITES || access.atomicity.is_atomic() {
                        changed = true;
                        self.world.progress.made();
                    }
                    for lane in inside {
                        let read = || Value::defined(bytes.read(offset(lane), access.size));
                        let mut old = read();
                        while WRITES
                            && !bytes.replace(
                                offset(lane),
                                access.size,
                                old.bits,
                                new(lane, old).bits,
                            )
                        {
                            old = read();
                        }
                        deliver(lane, old);
                    }
                }
            }
        }

        tainted
            .into_iter()
            .for_each(|lane| self.note_origin(lane, Origin::Memory(addresses[lane])));
        if changed {
            self.world.progress.changed_memory();
        } else if READS
            && access.atomicity.is_atomic()
            && let Some(lane) = (lanes - on_stack).first()
            && self
                .warp
                .polls
                .note(addresses[lane], self.warp.instructions)
        {
            self.world.progress.polls += 1;
            self.polling = true;
        }
        Ok(())
    }

    /// Counts and orders accesses at any addresses.
    fn order_lanes(
        &mut self,
        mut visit: Visit,
        mut lanes: Lanes,
        addresses: &Addresses,
        new: &dyn Fn(usize, Value) -> Value,
    ) -> Result<(), Fault> {
        let (address, size) = (|lane: usize| addresses[lane], visit.access.size);
        let is_checked = visit.writes
            && visit.access.atomicity == Atomicity::Plain
            && !self.world.options.no_checks;
        // The first lane at each address stands for the others.
        let (mut with_others, mut clash) = (Lanes::NONE, None);
        find_repeats(lanes, addresses, |first, lane| {
            lanes -= Lanes::only(lane);
            with_others |= Lanes::only(first);
            if is_checked && clash.is_none() {
                let [a, b] = [first, lane].map(|lane| new(lane, Value::default()));
                let defined =
                    |value: Value| Value::defined(value.bits & !(a.undefined | b.undefined));
                clash = differ(defined(a), defined(b), size).then_some([first, lane]);
            }
        });
        if let Some([first, lane]) = clash {
            self.race_in_one_store(address(lane), size, first, lane)?;
        }
        if let Visitors::Each(shared) = &mut visit.visitors {
            *shared = with_others;
        }
        if visit.span.slot.is_some() {
            let sectors = sectors(lanes.into_iter().map(address), size);
            (self.launch.counters).count_request(lanes.len() * size, sectors);
        }
        self.order(visit, lanes, address, &|lane, old| {
            !differ(old, new(lane, old), size)
        })
    }
}
