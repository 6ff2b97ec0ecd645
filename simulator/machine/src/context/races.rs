//! Gives each access its place in the happens-before order.

use std::sync::Arc;

use super::resolve::Span;
use super::{Access, Context};
use crate::order::{Accessor, BLOCK, Record};
use crate::report::byte_count;
use crate::{Atomicity, Fault, Kind, Lanes, Value};

/// An instruction's accesses to one span.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub access: Access,
    pub span: Span,
    pub reads: bool,
    pub writes: bool,
    /// Whether the lanes have no gap, and access consecutive aligned elements of 4, 8 or 16 bytes.
    pub consecutive: bool,
    pub visitors: Visitors,
}

/// The lanes that make each access.
#[derive(Clone, Copy)]
pub(super) enum Visitors {
    /// Its own lane, and for these lanes others too.
    Each(Lanes),
    /// All active ones.
    Active,
}

const WITHOUT_MARKS: &str = "if both are atomic in the source, this is no race: the machine code \
                             is the same, and only a link with Lanework's plugin records which is which";

impl Context<'_> {
    /// Checks the accesses for races, and passes on what the atomic ones carry.
    /// `keeps(lane, value)` tells whether the lane would leave `value` as it is.
    pub(super) fn order(
        &mut self,
        visit: Visit,
        lanes: Lanes,
        address: impl Fn(usize) -> u64,
        keeps: &dyn Fn(usize, Value) -> bool,
    ) -> Result<(), Fault> {
        let Visit {
            access: Access {
                size, atomicity, ..
            },
            span,
            reads,
            writes,
            consecutive,
            visitors,
        } = visit;
        let region = span.region(&mut self.world.memory, self.shared);
        if self.world.options.no_checks || region.read_only {
            return Ok(());
        }
        let (actor, overlap) = (&mut self.warp.actor, &self.launch.overlap);
        if atomicity.is_atomic() {
            actor.meet();
        }
        let offset = |lane: usize| (address(lane) - span.base) as usize;
        let mut record = Record::new(actor, self.warp.pc, writes, atomicity);

        // The first lane of each block that is recorded as one, and the lanes that are in none.
        let (mut blocks, mut singles) = (Lanes::NONE, lanes);
        // Shorter runs could be so many in a block that it would forget them.
        if consecutive && let Some(mut lane) = lanes.first().filter(|_| lanes.len() * size >= BLOCK)
        {
            let end = lane + lanes.len();
            while lane < end {
                let start = offset(lane) % BLOCK;
                let count = (end - lane).min((BLOCK - start) >> size.ilog2());
                let whole = record.of_block(lane, size, start..start + count * size);
                // A mailbox has a message for all of its block, or for single words.
                if (count * size == BLOCK || atomicity == Atomicity::Plain)
                    && (region.shadow).record_block(offset(lane), whole, actor, overlap)
                {
                    blocks |= Lanes::only(lane);
                    singles.0 &= !(Lanes::below(count).0 << lane);
                }
                lane += count;
            }
        }

        let (active, mut races) = (self.warp.active, Vec::new());
        // A warp that is split at random may leave one lane of a broadcast by itself.
        let is_broadcast = !writes
            && match visitors {
                Visitors::Each(with_others) => {
                    lanes.len() == 1 && (!with_others.is_empty() || self.world.options.split_warps)
                }
                Visitors::Active => active.len() != 1,
            };
        for lane in singles {
            record.lane = match visitors {
                _ if writes && atomicity == Atomicity::Plain && {
                    let old = region.read(offset(lane), size);
                    old.undefined == 0 && keeps(lane, old)
                } =>
                {
                    Accessor::harmless(lane)
                }
                Visitors::Each(_) if is_broadcast => Accessor::broadcast(lane),
                Visitors::Each(with_others) => Accessor::new(lane, with_others.contains(lane)),
                Visitors::Active if is_broadcast => {
                    Accessor::broadcast(active.first().unwrap_or(0))
                }
                Visitors::Active => Accessor::new(active.first().unwrap_or(0), false),
            };
            if reads && atomicity.is_atomic() {
                region.shadow.observe(offset(lane), size, record, overlap);
            }
            if let Err(old) = region
                .shadow
                .record(offset(lane), size, record, actor, overlap)
            {
                let both_unmarked = record.is_unmarked_write() && old.is_unmarked_write();
                if !(both_unmarked && keeps(lane, region.read(offset(lane), size))) {
                    races.push((address(lane), record, old));
                }
            }
        }
        for (address, new, old) in races {
            self.tolerate(Some(old.pc), || self.race(address, size, new, old))?;
        }

        let region = span.region(&mut self.world.memory, self.shared);
        let (actor, overlap) = (&mut self.warp.actor, &self.launch.overlap);
        let (Some(scope), shadow) = (atomicity.scope(), &mut region.shadow) else {
            return Ok(());
        };
        // An unmarked read learns nothing new, unless an atomic write came unordered before it.
        if reads && (atomicity.is_atomic() || shadow.has_atomic_writes) {
            let mut last = std::ptr::null();
            for at in lanes.into_iter().map(offset) {
                shadow.mailbox(at).read(at, size, overlap, |message| {
                    if std::mem::replace(&mut last, Arc::as_ptr(message)) != Arc::as_ptr(message) {
                        actor.receive(message, scope);
                    }
                });
            }
        }
        if !writes {
            return Ok(());
        }
        shadow.has_atomic_writes |= atomicity.is_atomic();
        let message = actor.message(scope);
        if !reads {
            for at in blocks.into_iter().map(offset) {
                shadow.mailbox(at).replace_all(size, message);
            }
            for at in singles.into_iter().map(offset) {
                shadow.mailbox(at).replace(at, size, message);
            }
        } else if let Some(message) = message {
            for at in lanes.into_iter().map(offset) {
                shadow.mailbox(at).extend(at, size, message, overlap);
            }
        }
        Ok(())
    }

    /// Two lanes store different values at one address.
    #[cold]
    pub(super) fn race_in_one_store(
        &self,
        address: u64,
        size: usize,
        first: usize,
        second: usize,
    ) -> Result<(), Fault> {
        let [old, new] = [first, second].map(|lane| {
            let mut record = Record::new(&self.warp.actor, self.warp.pc, true, Atomicity::Plain);
            record.lane = Accessor::new(lane, false);
            record
        });
        self.tolerate(Some(old.pc), || self.race(address, size, new, old))
    }

    #[cold]
    fn race(&self, address: u64, size: usize, new: Record, old: Record) -> Fault {
        let (verb, place) = (new.verb(), self.describe(address));
        let fault = Fault::new(
            Kind::DataRace,
            format!("{verb} of {} at {place}", byte_count(size)),
        );
        let other = self
            .launch
            .overlap
            .find(old.team)
            .expect("only overlapping launches race");
        let first_thread = usize::from(old.warp) * other.kernel.warp_size();
        let is_own_warp = (old.team, old.warp) == (new.team, new.warp);
        let thread = match old.lane.first() {
            None => format!("the warp of thread {first_thread}"),
            lane if is_own_warp && lane == new.lane.first() => "another thread of its warp".into(),
            Some(lane) => format!("thread {}", first_thread + lane),
        };
        let launch = if other.serials.contains(&new.team) {
            String::new()
        } else {
            format!("another launch, of kernel {}, ", other.kernel.name())
        };
        let (verb, team) = (old.verb(), old.team - other.serials.start);
        let note = format!("nothing orders it after the {verb} by {launch}team {team}, {thread}");
        let fault = fault
            .with_note(note, other.kernel.locate(old.pc))
            .in_lane(new.lane.first().unwrap_or(0));
        match new.is_unmarked() && old.is_unmarked() {
            true => fault.with_note(WITHOUT_MARKS, Vec::new()),
            false => fault,
        }
    }
}
