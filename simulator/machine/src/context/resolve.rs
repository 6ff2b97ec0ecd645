//! From an address to the storage behind it, with the checks of bounds and ownership.

use super::{Access, Context, OWNER_THREAD_SHIFT, Space};
use crate::memory::{Region, WORD};
use crate::report::byte_count;
use crate::{
    Atomicity, Fault, Kind, Lanes, MAX_TEAM_THREADS, Memory, SHARED_WINDOW, is_device, is_shared,
    is_stack,
};

pub(super) const MAX_LANES: usize = 64;

/// One for each lane.
pub(super) type Addresses = [u64; MAX_LANES];

/// Addresses that are known to be valid, so that the lanes after the first need no search.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u64,
    end: u64,
    /// The address of the region's offset 0.
    pub base: u64,
    /// The region in global memory, or `None` for shared memory.
    pub slot: Option<usize>,
}

impl Span {
    #[inline]
    pub fn region<'a>(&self, memory: &'a mut Memory, shared: &'a mut Region) -> &'a mut Region {
        self.slot.map_or(shared, |slot| memory.region_mut(slot))
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, size: usize) -> bool {
        self.start <= address && address < self.end && size as u64 <= self.end - address
    }
}

impl Context<'_> {
    /// Makes the addresses generic, checks that they suit `access`, and returns the lanes that
    /// address a stack.
    pub(super) fn make_generic(
        &self,
        access: Access,
        lanes: Lanes,
        addresses: &mut Addresses,
    ) -> Result<Lanes, Fault> {
        let mut on_stack = Lanes::NONE;
        for lane in lanes {
            let address = addresses[lane];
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
            addresses[lane] = generic;
            on_stack.0 |= u64::from(is_stack(generic)) << lane;
        }
        Ok(on_stack)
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
    pub(super) fn span(
        &mut self,
        access: Access,
        address: u64,
        writes: bool,
    ) -> Result<Span, Fault> {
        if self.world.options.unified_memory && !is_device(address) && !is_shared(address) {
            self.world.memory.borrow_from_host(address);
        }
        let kind = match self.find_span(access, address) {
            Some((_, true)) if writes => Kind::ReadOnly,
            Some((span, _)) => return Ok(span),
            None => self.world.memory.explain(address).0,
        };
        Err(self.bad_access(kind, address, access.size, writes))
    }

    /// Also tells whether the span is read-only.
    #[inline]
    pub(super) fn find_span(&self, access: Access, address: u64) -> Option<(Span, bool)> {
        let size = access.size;
        let found = if is_shared(address) {
            Some((SHARED_WINDOW, None, &*self.shared))
        } else {
            let memory = &self.world.memory;
            memory
                .below(address)
                .map(|(base, slot)| (base, Some(slot), memory.region(slot)))
        };
        found.and_then(|(base, slot, region)| {
            let mut bounds = region.layout.bounds(address - base);
            if access.atomicity != Atomicity::Plain
                && size == WORD
                && address.is_multiple_of(WORD as u64)
            {
                bounds = region.widen_to_word(bounds, address - base);
            }
            let span = Span {
                start: base + bounds.start,
                end: base + bounds.end,
                base,
                slot,
            };
            let is_near = region
                .device
                .is_none_or(|owner| owner == self.launch.device);
            (is_near && span.holds(address, size)).then_some((span, region.read_only))
        })
    }

    #[cold]
    fn bad_access(&self, kind: Kind, address: u64, size: usize, writes: bool) -> Fault {
        let verb = if writes { "write" } else { "read" };
        Fault::new(
            kind,
            format!(
                "{verb} of {} at {}",
                byte_count(size),
                self.describe(address)
            ),
        )
    }

    /// Checks accesses to the lanes' stacks, and grows those to hold them.
    pub(super) fn reserve_stacks(
        &mut self,
        lanes: Lanes,
        addresses: &Addresses,
        size: usize,
        writes: bool,
    ) -> Result<(), Fault> {
        let (first_window, warp_window) = (self.stack_window(0), self.warp_stack_window());
        for lane in lanes {
            let offset = addresses[lane] as u32 as usize;
            let window = addresses[lane] - offset as u64;
            let owned = window == first_window + ((lane as u64) << OWNER_THREAD_SHIFT)
                || window == warp_window;
            if !owned || offset + size > self.warp.stacks[lane].bytes.data.len() {
                self.grow_stack(lane, addresses[lane], size, writes, owned)
                    .map_err(|fault| fault.in_lane(lane))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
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
        // A negative offset borrows from the bits that name the owner.
        let start = address.wrapping_sub(address as i32 as u64);
        let below = (address as i32) < 0
            && [self.stack_window(lane), self.warp_stack_window()].contains(&start);
        let (kind, reason) = match top {
            _ if below => (Kind::OutOfBounds, "it starts at offset 0".into()),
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
            let start = address.wrapping_sub(address as i32 as u64);
            let thread = (start >> OWNER_THREAD_SHIFT) % u64::from(MAX_TEAM_THREADS);
            let owner = if start & super::OWNER_IS_WARP == 0 {
                ""
            } else {
                "the warp of "
            };
            format!(
                "offset {} of the stack of {owner}thread {thread}",
                address as i32
            )
        } else {
            let (place, here) = (self.world.memory.explain(address).1, self.launch.device);
            match self.world.memory.owner(address) {
                Some(owner) if owner != here => {
                    format!("{place} of device {owner}, which device {here} cannot reach")
                }
                _ => place,
            }
        }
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
