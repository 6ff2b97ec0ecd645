//! From an address to the storage behind it, with the checks of bounds and ownership.

use super::{Access, Context, OWNER_THREAD_SHIFT, Space};
use crate::order::Record;
use crate::{Fault, Kind, MAX_TEAM_THREADS, SHARED_WINDOW, is_shared, is_stack};

/// Addresses that are known to be valid, so that the lanes after the first need no search.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u64,
    end: u64,
    /// The address of the region's offset 0.
    pub base: u64,
    /// The region in global memory, or `None` for shared memory.
    pub slot: Option<usize>,
}

impl Span {
    #[inline(always)]
    pub fn holds(&self, address: u64, size: usize) -> bool {
        self.start <= address && address < self.end && size as u64 <= self.end - address
    }
}

impl Context<'_> {
    /// Makes `address` generic, and checks that it suits `access`.
    #[inline(always)]
    pub(super) fn generic(&self, access: Access, lane: usize, address: u64) -> Result<u64, Fault> {
        let generic = match access.space {
            Space::Generic => address,
            Space::Global if !is_shared(address) && !is_stack(address) => address,
            Space::Shared if address >> 32 == 0 => SHARED_WINDOW | address,
            Space::Private if address >> 32 == 0 => self.stack_window(lane) | address,
            Space::Private if is_stack(address) => address,
            _ => return Err(wrong_space(access.space, address).in_lane(lane)),
        };
        if generic & (access.align as u64 - 1) != 0 {
            return Err(self.misaligned(access, generic).in_lane(lane));
        }
        Ok(generic)
    }

    #[cold]
    fn misaligned(&self, Access { size, align, .. }: Access, address: u64) -> Fault {
        let place = self.describe(address);
        Fault::new(
            Kind::Misaligned,
            format!("{size} bytes at {place} must be aligned to {align}"),
        )
    }

    /// Finds the span around an access to global or shared memory.
    pub(super) fn span(&self, address: u64, size: usize, writes: bool) -> Result<Span, Fault> {
        let found = if is_shared(address) {
            Some((SHARED_WINDOW, None, &*self.shared))
        } else {
            let memory = &self.world.memory;
            memory
                .below(address)
                .map(|(base, slot)| (base, Some(slot), memory.region(slot)))
        };
        let mut kind = Kind::ReadOnly;
        let span = found.and_then(|(base, slot, region)| {
            let bounds = region.layout.bounds(address - base);
            let span = Span {
                start: base + bounds.start,
                end: base + bounds.end,
                base,
                slot,
            };
            span.holds(address, size)
                .then_some((span, region.read_only))
        });
        match span {
            Some((span, read_only)) if !(writes && read_only) => return Ok(span),
            Some(_) => {}
            None => kind = self.world.memory.explain(address).0,
        }
        Err(self.bad_access(kind, address, size, writes))
    }

    #[cold]
    fn bad_access(&self, kind: Kind, address: u64, size: usize, writes: bool) -> Fault {
        let verb = if writes { "write" } else { "read" };
        Fault::new(
            kind,
            format!("{verb} of {size} bytes at {}", self.describe(address)),
        )
    }

    /// The offset of an access in `lane`'s stack, which is grown to hold it.
    #[inline(always)]
    pub(super) fn stack_offset(
        &mut self,
        lane: usize,
        address: u64,
        size: usize,
        writes: bool,
    ) -> Result<usize, Fault> {
        let offset = address as u32 as usize;
        let window = address - offset as u64;
        let owned = window == self.stack_window(lane) || window == self.warp_stack_window();
        if !owned || offset + size > self.warp.stacks[lane].bytes.data.len() {
            self.grow_stack(lane, address, size, writes, owned)
                .map_err(|f| f.in_lane(lane))?;
        }
        Ok(offset)
    }

    fn grow_stack(
        &mut self,
        lane: usize,
        address: u64,
        size: usize,
        writes: bool,
        owned: bool,
    ) -> Result<(), Fault> {
        let end = address as u32 as usize + size;
        let top = self.warp.stacks[lane].top;
        let limit = top.unwrap_or(self.launch.stack_bytes) as usize;
        if owned && end <= limit {
            let size = end.next_multiple_of(128).min(limit);
            self.warp.stacks[lane]
                .bytes
                .resize(size, &mut self.world.memory.garbage);
            return Ok(());
        }
        let (kind, reason) = match top {
            _ if !owned => (
                Kind::ForeignStack,
                "only its owner can reach a stack".into(),
            ),
            Some(_) => (
                Kind::OutOfBounds,
                format!("its live frames end at offset {limit}"),
            ),
            None => (
                Kind::StackOverflow,
                format!("that is out of bounds of its {limit} bytes"),
            ),
        };
        let mut fault = self.bad_access(kind, address, size, writes);
        fault.0.message += &format!("; {reason}");
        Err(fault)
    }

    /// Names the place at a generic address.
    #[cold]
    pub(super) fn describe(&self, address: u64) -> String {
        if is_shared(address) {
            self.shared.describe((address as i32).into())
        } else if is_stack(address) {
            let thread = (address >> OWNER_THREAD_SHIFT) % u64::from(MAX_TEAM_THREADS);
            let owner = if address & super::OWNER_IS_WARP == 0 {
                ""
            } else {
                "the warp of "
            };
            format!(
                "offset {} of the stack of {owner}thread {thread}",
                address as i32
            )
        } else {
            self.world.memory.explain(address).1
        }
    }

    #[cold]
    pub(super) fn race(&self, address: u64, size: usize, new: Record, old: Record) -> Fault {
        let (verb, place) = (new.verb(), self.describe(address));
        let fault = Fault::new(Kind::DataRace, format!("{verb} of {size} bytes at {place}"));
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

#[cold]
fn wrong_space(space: Space, address: u64) -> Fault {
    let space = match space {
        Space::Shared => "shared memory",
        Space::Private => "the stack",
        Space::Generic | Space::Global => "global memory",
    };
    Fault::new(
        Kind::OutOfBounds,
        format!("an access to {space} has the address {address:#x}"),
    )
}
