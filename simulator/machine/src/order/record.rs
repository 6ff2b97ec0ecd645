//! One access as the race check remembers it, and the rule by which two of them race.

use std::ops::{BitAnd, BitOr, Not, Range};

use super::shadow::GRANULE;
use super::{Accessor, Actor, Atomicity, Overlap, Scope};
use crate::memory::WORD;

/// The parts of a place: a `u8` for the bytes of a granule, or a `u32` for the words of a block.
pub(crate) trait Parts:
    Copy + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    const NONE: Self;
}

impl Parts for u8 {
    const NONE: Self = 0;
}

impl Parts for u32 {
    const NONE: Self = 0;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<P = u8> {
    pub team: u32,
    pub clock: u32,
    pub pc: u32,
    pub warp: u8,
    /// In the record of a block, the lane that its first element has or would have.
    pub lane: Accessor,
    /// What it touched. A free record has none.
    pub(super) parts: P,
    flags: u8,
}

const WRITES: u8 = 1;
const MAY_BE_ATOMIC: u8 = 2;
const ATOMIC: u8 = 4;
const BEYOND_TEAM: u8 = 8;
const ATOMICITY: u8 = MAY_BE_ATOMIC | ATOMIC | BEYOND_TEAM;
/// In the record of a block, the flags from here up are the logarithm of each lane's bytes.
const LANE_SIZE_SHIFT: u32 = 4;
/// In the record of a granule: a later atomic read has seen this write.
const OBSERVED: u8 = 0x80;

impl Record {
    #[inline]
    pub fn new(actor: &Actor, pc: u32, writes: bool, atomicity: Atomicity) -> Self {
        let flag = |set, flag| if set { flag } else { 0 };
        let flags = flag(writes, WRITES)
            | flag(atomicity != Atomicity::Plain, MAY_BE_ATOMIC)
            | flag(atomicity.is_atomic(), ATOMIC)
            | flag(atomicity.scope() > Some(Scope::Team), BEYOND_TEAM);
        let (team, clock, warp) = (actor.view.team, actor.clock(), actor.warp as u8);
        Self {
            team,
            clock,
            pc,
            warp,
            flags,
            ..Self::FREE
        }
    }

    /// Makes it stand for consecutive lanes from `lane` on, which access these `bytes` of a block,
    /// `size` each.
    #[inline]
    pub fn of_block(self, lane: usize, size: usize, bytes: Range<usize>) -> Record<u32> {
        let words = u32::MAX >> (u32::BITS as usize - bytes.len() / WORD);
        Record {
            lane: Accessor::new(lane, false).later_by((bytes.start >> size.ilog2()).wrapping_neg()),
            flags: self.flags | (size.ilog2() as u8) << LANE_SIZE_SHIFT,
            ..self.with_parts(words << (bytes.start / WORD))
        }
    }
}

impl Record<u32> {
    /// Narrows it to the granule that holds `offset`, and to the lane of the first of these `bytes`
    /// that it touched.
    #[inline]
    pub(super) fn at(self, offset: usize, bytes: u8) -> Record {
        let start = offset / GRANULE * GRANULE;
        let parts = [0, 0x0f, 0xf0, 0xff][(self.parts >> (start / WORD) & 3) as usize];
        let first = start + (parts & bytes).trailing_zeros() as usize;
        Record {
            lane: self.lane.later_by(first >> (self.flags >> LANE_SIZE_SHIFT)),
            ..self.with_parts(parts)
        }
    }

    /// Whether each word has the same lane in both.
    #[inline]
    pub(super) fn has_lanes_of(&self, other: &Self) -> bool {
        self.lane == other.lane && (self.flags ^ other.flags) >> LANE_SIZE_SHIFT == 0
    }
}

impl<P: Parts> Record<P> {
    pub(super) const FREE: Self = Self {
        team: 0,
        clock: 0,
        pc: 0,
        warp: 0,
        lane: Accessor::new(0, false),
        parts: P::NONE,
        flags: 0,
    };

    #[inline]
    pub(super) fn with_parts<Q>(self, parts: Q) -> Record<Q> {
        let Self {
            team,
            clock,
            pc,
            warp,
            lane,
            flags,
            ..
        } = self;
        Record {
            team,
            clock,
            pc,
            warp,
            lane,
            parts,
            flags,
        }
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        self.parts & other.parts != P::NONE
    }

    #[inline]
    fn is_within(&self, other: &Self) -> bool {
        self.parts & !other.parts == P::NONE
    }

    #[inline]
    pub fn writes(&self) -> bool {
        self.flags & WRITES != 0
    }

    pub fn is_unmarked(&self) -> bool {
        self.flags & (MAY_BE_ATOMIC | ATOMIC) == MAY_BE_ATOMIC
    }

    pub fn is_unmarked_write(&self) -> bool {
        self.is_unmarked() && self.writes()
    }

    pub fn verb(&self) -> &'static str {
        match (self.flags & (ATOMIC | BEYOND_TEAM), self.writes()) {
            (0 | BEYOND_TEAM, false) => "read",
            (0 | BEYOND_TEAM, true) => "write",
            (ATOMIC, false) => "team-scope atomic read",
            (ATOMIC, true) => "team-scope atomic write",
            (_, false) => "atomic read",
            (_, true) => "atomic write",
        }
    }

    #[inline]
    fn conflicts_with(&self, other: &Self) -> bool {
        let (either, both) = (self.flags | other.flags, self.flags & other.flags);
        let atomic = either & ATOMIC != 0 && both & MAY_BE_ATOMIC != 0;
        let in_scope = self.team == other.team || both & BEYOND_TEAM != 0;
        either & WRITES != 0 && !(atomic && in_scope)
    }

    /// Whether both are plain accesses of the same bytes by `actor`, since its lanes last met.
    #[inline]
    pub(super) fn is_beside(&self, new: &Self, actor: &Actor) -> bool {
        self.team == new.team
            && self.warp == new.warp
            && self.clock >= actor.met
            && self.meets(new)
            && (self.flags | new.flags) & MAY_BE_ATOMIC == 0
    }

    /// Whether `new` need not follow this. It must follow the read that observed this, and then does.
    #[inline]
    fn is_settled_for(&self, new: &Self) -> bool {
        self.flags & OBSERVED != 0 && new.flags & (WRITES | ATOMIC) == WRITES
    }

    /// Whether this happens before what `actor` does now.
    #[inline]
    fn precedes(&self, actor: &Actor, overlap: &Overlap) -> bool {
        actor.view.clock(self.team, self.warp.into()) >= self.clock
            || self.team != actor.view.team && overlap.find(self.team).is_none()
    }

    /// Whether all that conflicts with `earlier` also conflicts with this.
    #[inline]
    fn covers(&self, earlier: &Self) -> bool {
        earlier.flags & !self.flags & WRITES == 0 && self.flags & !earlier.flags & ATOMICITY == 0
    }
}

/// The accesses that one place remembers. Dropping a fifth can hide a race, but never invents one.
pub(super) type History<P = u8> = [Record<P>; 4];

/// Notes that the atomic `read` comes after the atomic writes of its bytes.
pub(super) fn observe(history: &mut History, read: Record) {
    for old in history {
        let is_atomic_write = old.flags & (WRITES | ATOMIC) == WRITES | ATOMIC;
        if is_atomic_write && old.is_within(&read) && !old.conflicts_with(&read) {
            old.flags |= OBSERVED;
        }
    }
}

/// Takes the accesses that are beside `new`, and returns one that it races with. Otherwise returns
/// `new` as it is to be remembered: a read then stands for those of other lanes too.
#[inline]
pub(super) fn check_lanes(
    beside: impl Iterator<Item = Record>,
    new: Record,
) -> Result<Record, Record> {
    let mut kept = new;
    for old in beside {
        match (old.writes(), new.writes()) {
            (_, true) if old.lane.is_broadcast_before_several(new.lane) => return Err(old),
            _ if !old.lane.is_apart_from(new.lane) => {}
            (true, _) if old.lane.is_sole_writer_before(new.lane) => return Err(old),
            (false, true) => return Err(old),
            (false, false) if new.is_within(&old) => kept.lane = kept.lane.with_others(),
            _ => {}
        }
    }
    Ok(kept)
}

/// The accesses that `new` races with.
#[inline]
pub(super) fn races<'a>(
    history: &'a History,
    new: Record,
    actor: &'a Actor,
    overlap: &'a Overlap,
) -> impl Iterator<Item = Record> + 'a {
    history.iter().copied().filter(move |old| {
        old.meets(&new)
            && old.team >= overlap.horizon
            && old.conflicts_with(&new)
            && !old.is_settled_for(&new)
            && !old.precedes(actor, overlap)
    })
}

/// Returns the access that `new` races with. If there is none, forgets those that `new` stands
/// in for, and returns a free place if there is one.
#[inline(always)]
pub(super) fn supersede<P: Parts>(
    history: &mut History<P>,
    new: Record<P>,
    actor: &Actor,
    overlap: &Overlap,
) -> Result<Option<usize>, Record<P>> {
    let mut free = None;
    for (index, old) in history.iter_mut().enumerate() {
        if old.team < overlap.horizon {
            old.parts = P::NONE;
        } else if old.meets(&new) {
            let conflicts = old.conflicts_with(&new);
            // Looking up another team's clock is slow, and only a conflict is worth it.
            let ordered = old.is_settled_for(&new)
                || (conflicts || old.team == new.team) && old.precedes(actor, overlap);
            if ordered && new.covers(old) {
                old.parts = old.parts & !new.parts;
            } else if !ordered && conflicts {
                return Err(*old);
            }
        }
        if old.parts == P::NONE {
            free = Some(index);
        }
    }
    Ok(free)
}

/// Remembers `new`, or returns the access that it races with.
#[inline(always)]
pub(super) fn insert<P: Parts>(
    history: &mut History<P>,
    new: Record<P>,
    actor: &Actor,
    overlap: &Overlap,
) -> Result<(), Record<P>> {
    match supersede(history, new, actor, overlap)? {
        Some(index) => history[index] = new,
        None => make_room(history, new),
    }
    Ok(())
}

#[inline]
fn make_room<P: Parts>(history: &mut History<P>, new: Record<P>) {
    let origin = |record: &Record<P>| {
        (
            record.team,
            record.warp,
            record.clock,
            record.pc,
            record.flags,
        )
    };
    if new.parts != !P::NONE
        && let Some(twin) = history.iter_mut().find(|old| origin(old) == origin(&new))
    {
        twin.parts = twin.parts | new.parts;
        twin.lane = Accessor::UNKNOWN;
        return;
    }
    // A plain write races with the most, so it stays longest, and a busy word should not crowd
    // out its neighbour. Starting from a place that depends on the warp keeps the readers varied.
    let worth = |old: &Record<P>| match old.flags & (WRITES | ATOMIC) {
        WRITES => 4,
        flags => 2 * u8::from(!old.is_within(&new)) + (flags & WRITES),
    };
    let start = new.team as usize + usize::from(new.warp);
    let mut victim = start % history.len();
    if worth(&history[victim]) > 0 {
        let order = (start..start + history.len()).map(|index| index % history.len());
        victim = order
            .min_by_key(|&index| worth(&history[index]))
            .unwrap_or(victim);
    }
    history[victim] = new;
}
