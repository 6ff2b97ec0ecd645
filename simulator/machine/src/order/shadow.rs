//! The recent accesses to each piece of memory.
//!
//! Every 8 bytes remember four accesses. Dropping a fifth can hide a race, but never invents one.

use std::sync::Arc;

use super::{Actor, Atomicity, Message, Overlap, Scope};
use crate::memory::WORD;

const GRANULE: usize = 8;
/// Shadow is made in pieces for this many bytes, when a kernel first touches them.
const PAGE: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub team: u32,
    pub clock: u32,
    pub pc: u32,
    pub warp: u8,
    /// [`Self::SEVERAL_LANES`] once records have been merged.
    pub lane: u8,
    /// Which bytes of the granule it touched. Zero marks a free record.
    bytes: u8,
    flags: u8,
}

const WRITES: u8 = 1;
const MAY_BE_ATOMIC: u8 = 2;
const ATOMIC: u8 = 4;
const BEYOND_TEAM: u8 = 8;
const ATOMICITY: u8 = MAY_BE_ATOMIC | ATOMIC | BEYOND_TEAM;

impl Record {
    pub const SEVERAL_LANES: u8 = u8::MAX;
    const FREE: Self = Self {
        team: 0,
        clock: 0,
        pc: 0,
        warp: 0,
        lane: 0,
        bytes: 0,
        flags: 0,
    };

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

    pub fn is_unmarked(&self) -> bool {
        self.flags & (MAY_BE_ATOMIC | ATOMIC) == MAY_BE_ATOMIC
    }

    pub fn is_unmarked_write(&self) -> bool {
        self.is_unmarked() && self.flags & WRITES != 0
    }

    pub fn verb(&self) -> &'static str {
        match (
            self.flags & (ATOMIC | BEYOND_TEAM),
            self.flags & WRITES != 0,
        ) {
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

    /// Whether all that conflicts with `earlier` also conflicts with this.
    #[inline]
    fn covers(&self, earlier: &Self) -> bool {
        earlier.flags & !self.flags & WRITES == 0 && self.flags & !earlier.flags & ATOMICITY == 0
    }
}

type Granule = [Record; 4];

struct Page {
    granules: [Granule; PAGE / GRANULE],
    /// The messages left by writes of a word or more, one for each word, and by narrower ones,
    /// one for each byte. Each list is empty until it is needed.
    wide: Vec<Option<Arc<Message>>>,
    narrow: Vec<Option<Arc<Message>>>,
}

#[derive(Default)]
pub(crate) struct Shadow {
    pages: Vec<Option<Box<Page>>>,
    pub has_atomic_writes: bool,
}

impl Shadow {
    #[inline]
    fn page(&mut self, offset: usize) -> &mut Page {
        #[cold]
        fn empty() -> Box<Page> {
            Box::new(Page {
                granules: [[Record::FREE; _]; _],
                wide: Vec::new(),
                narrow: Vec::new(),
            })
        }
        let index = offset / PAGE;
        if index >= self.pages.len() {
            self.pages.resize_with(index + 1, || None);
        }
        self.pages[index].get_or_insert_with(empty)
    }

    /// Remembers an access, or returns the earlier one that it races with.
    #[inline(always)]
    pub fn record(
        &mut self,
        mut offset: usize,
        size: usize,
        mut new: Record,
        actor: &Actor,
        overlap: &Overlap,
    ) -> Result<(), Record> {
        let end = offset + size;
        while offset < end {
            let count = (end - offset).min(GRANULE - offset % GRANULE);
            new.bytes = (((1u32 << count) - 1) << (offset % GRANULE)) as u8;
            insert(
                &mut self.page(offset).granules[offset % PAGE / GRANULE],
                new,
                actor,
                overlap,
            )?;
            offset += count;
        }
        Ok(())
    }

    /// Passes on the messages that a read picks up, but not those of launches that have finished.
    #[inline]
    pub fn read_messages(
        &mut self,
        offset: usize,
        size: usize,
        overlap: &Overlap,
        receive: impl FnMut(&Arc<Message>),
    ) {
        let (page, at) = (self.page(offset), offset % PAGE);
        let narrow = page.narrow.get(at..PAGE.min(at + size)).unwrap_or_default();
        let all = page.wide.get(at / WORD).into_iter().chain(narrow).flatten();
        all.filter(|message| message.newest_team >= overlap.horizon)
            .for_each(receive);
    }

    #[inline]
    fn message(&mut self, offset: usize, size: usize) -> &mut Option<Arc<Message>> {
        let page = self.page(offset);
        let (messages, stride) = if size < WORD {
            (&mut page.narrow, 1)
        } else {
            (&mut page.wide, WORD)
        };
        if messages.is_empty() {
            messages.resize(PAGE / stride, None);
        }
        &mut messages[offset % PAGE / stride]
    }

    /// A store starts afresh: its readers synchronise with no earlier writer.
    #[inline]
    pub fn replace_message(&mut self, offset: usize, size: usize, message: Option<&Arc<Message>>) {
        let known = self.message(offset, size);
        if known.as_ref().map(Arc::as_ptr) != message.map(Arc::as_ptr) {
            *known = message.cloned();
        }
    }

    /// A read-modify-write passes on what earlier writers released.
    pub fn extend_message(
        &mut self,
        offset: usize,
        size: usize,
        message: &Arc<Message>,
        overlap: &Overlap,
    ) {
        match self.message(offset, size) {
            Some(known) if Arc::ptr_eq(known, message) => {}
            Some(known) if known.newest_team >= overlap.horizon => {
                Arc::make_mut(known).merge(message)
            }
            stale => *stale = Some(message.clone()),
        }
    }
}

#[inline(always)]
fn insert(
    granule: &mut Granule,
    new: Record,
    actor: &Actor,
    overlap: &Overlap,
) -> Result<(), Record> {
    let mut free = None;
    for (index, old) in granule.iter_mut().enumerate() {
        if old.team < overlap.horizon {
            old.bytes = 0;
        } else if old.bytes & new.bytes != 0 {
            let conflicts = old.conflicts_with(&new);
            // Looking up another team's clock is slow, and only a conflict is worth it.
            let ordered = (conflicts || old.team == new.team)
                && (actor.view.clock(old.team, old.warp.into()) >= old.clock
                    || old.team != new.team && overlap.find(old.team).is_none());
            if ordered && new.covers(old) {
                old.bytes &= !new.bytes;
            } else if !ordered && conflicts {
                return Err(*old);
            }
        }
        if old.bytes == 0 {
            free = Some(index);
        }
    }
    match free {
        Some(index) => granule[index] = new,
        None => make_room(granule, new),
    }
    Ok(())
}

#[inline]
fn make_room(granule: &mut Granule, new: Record) {
    let origin = |record: &Record| {
        (
            record.team,
            record.warp,
            record.clock,
            record.pc,
            record.flags,
        )
    };
    if new.bytes != u8::MAX
        && let Some(twin) = granule.iter_mut().find(|old| origin(old) == origin(&new))
    {
        twin.bytes |= new.bytes;
        twin.lane = Record::SEVERAL_LANES;
        return;
    }
    // A plain write races with the most, so it stays longest, and a busy word should not crowd
    // out its neighbour. Starting from a place that depends on the warp keeps the readers varied.
    let worth = |old: &Record| match old.flags & (WRITES | ATOMIC) {
        WRITES => 4,
        flags => 2 * u8::from(old.bytes & !new.bytes != 0) + (flags & WRITES),
    };
    let start = new.team as usize + usize::from(new.warp);
    let mut victim = start % granule.len();
    if worth(&granule[victim]) > 0 {
        let order = (start..start + granule.len()).map(|index| index % granule.len());
        victim = order
            .min_by_key(|&index| worth(&granule[index]))
            .unwrap_or(victim);
    }
    granule[victim] = new;
}
