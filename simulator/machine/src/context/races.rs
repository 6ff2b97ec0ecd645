//! Gives each access its place in the happens-before order.

use std::sync::Arc;

use super::resolve::{Addresses, Span};
use super::{Access, Context};
use crate::order::Record;
use crate::report::byte_count;
use crate::{Fault, Kind, Lanes, Value};

/// An instruction's accesses to one span.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub access: Access,
    pub span: Span,
    pub addresses: &'a Addresses,
    pub reads: bool,
    pub writes: bool,
}

impl Context<'_> {
    /// Checks the accesses for races, and passes on what the atomic ones carry.
    /// `keeps(lane, value)` tells whether the lane would leave `value` as it is.
    pub(super) fn order(
        &mut self,
        visit: Visit,
        lanes: Lanes,
        keeps: &dyn Fn(usize, Value) -> bool,
    ) -> Result<(), Fault> {
        let Visit {
            access: Access {
                size, atomicity, ..
            },
            span,
            addresses,
            reads,
            writes,
        } = visit;
        let region = span.region(&mut self.world.memory, self.shared);
        if self.world.options.no_checks || region.read_only {
            return Ok(());
        }
        let (actor, overlap) = (&mut self.warp.actor, &self.launch.overlap);
        let offset = |lane: usize| (addresses[lane] - span.base) as usize;
        // A warp is one actor, so its lanes' accesses to one address are one event.
        let mut previous = u64::MAX;
        let lanes = lanes
            .filter(|lane| std::mem::replace(&mut previous, addresses[lane]) != addresses[lane]);

        let mut record = Record::new(actor, self.warp.pc, writes, atomicity);
        for lane in lanes {
            record.lane = lane as u8;
            if let Err(old) = region
                .shadow
                .record(offset(lane), size, record, actor, overlap)
            {
                let both_unmarked = record.is_unmarked_write() && old.is_unmarked_write();
                if !(both_unmarked && keeps(lane, region.read(offset(lane), size))) {
                    return Err(self.race(addresses[lane], size, record, old));
                }
            }
        }

        let Some(scope) = atomicity.scope() else {
            return Ok(());
        };
        // An unmarked read learns nothing new, unless an atomic write came unordered before it.
        if reads && (atomicity.is_atomic() || region.shadow.has_atomic_writes) {
            let mut last = std::ptr::null();
            for lane in lanes {
                region
                    .shadow
                    .read_messages(offset(lane), size, overlap, |message| {
                        if std::mem::replace(&mut last, Arc::as_ptr(message))
                            != Arc::as_ptr(message)
                        {
                            actor.receive(message, scope);
                        }
                    });
            }
        }
        if writes {
            region.shadow.has_atomic_writes |= atomicity.is_atomic();
            let message = actor.message(scope);
            for lane in lanes {
                match (reads, message) {
                    (false, _) => region.shadow.replace_message(offset(lane), size, message),
                    (true, Some(message)) => {
                        region
                            .shadow
                            .extend_message(offset(lane), size, message, overlap)
                    }
                    (true, None) => {}
                }
            }
        }
        Ok(())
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
        let thread = match old.lane {
            Record::SEVERAL_LANES => format!("the warp of thread {first_thread}"),
            lane => format!("thread {}", first_thread + usize::from(lane)),
        };
        let launch = if other.serials.contains(&new.team) {
            String::new()
        } else {
            format!("another launch, of kernel {}, ", other.kernel.name())
        };
        let (verb, team) = (old.verb(), old.team - other.serials.start);
        let note = format!("nothing orders it after the {verb} by {launch}team {team}, {thread}");
        let mut fault = fault.with_note(note, other.kernel.locate(old.pc));
        if new.is_unmarked() && old.is_unmarked() {
            let caveat =
                "if both are atomic in the source, this is no race: the machine code is the same";
            fault = fault.with_note(caveat, Vec::new());
        }
        fault.in_lane(new.lane.into())
    }
}
