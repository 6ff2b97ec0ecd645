//! The recent accesses to each piece of memory.
//!
//! Every 8 bytes have a [`History`]. A warp usually reads or writes consecutive elements, so every
//! [`BLOCK`] has another for those accesses. Each access is checked against both kinds.

use std::ops::Range;

use super::mail::Mailbox;
use super::record::{self, History, Parts};
use super::{Accessor, Actor, Overlap, Record, Sweep};
use crate::simd;

pub(super) const GRANULE: usize = 8;
/// What the narrowest warp covers with a word for each lane.
pub(crate) const BLOCK: usize = 128;
/// Shadow is made in pieces for this many bytes, when a kernel first touches them.
const PAGE: usize = 2048;

/// The highest serial numbers of the teams that have accessed, and written, a place.
#[derive(Default)]
struct Newest {
    any: u32,
    writer: u32,
}

impl Newest {
    #[inline]
    fn note(&mut self, new: Record<impl Parts>) {
        self.any = self.any.max(new.team);
        if new.writes() {
            self.writer = self.writer.max(new.team);
        }
    }

    #[inline]
    fn may_race(&self, new: Record<impl Parts>, overlap: &Overlap) -> bool {
        (if new.writes() { self.any } else { self.writer }) >= overlap.horizon
    }
}

struct Block {
    whole: History<u32>,
    newest_whole: Newest,
    granules: Option<Box<[History; BLOCK / GRANULE]>>,
    newest_granule: Newest,
    mailbox: Mailbox,
}

type Page = [Block; PAGE / BLOCK];

#[derive(Default)]
pub(crate) struct Shadow {
    pages: Vec<Option<Box<Page>>>,
    pub has_atomic_writes: bool,
}

impl Shadow {
    #[inline]
    fn block(&mut self, offset: usize) -> &mut Block {
        #[cold]
        fn empty() -> Box<Page> {
            Box::new(std::array::from_fn(|_| Block {
                whole: [Record::FREE; _],
                newest_whole: Newest::default(),
                granules: None,
                newest_granule: Newest::default(),
                mailbox: Mailbox::default(),
            }))
        }
        let index = offset / PAGE;
        if index >= self.pages.len() {
            self.pages.resize_with(index + 1, || None);
        }
        &mut self.pages[index].get_or_insert_with(empty)[offset % PAGE / BLOCK]
    }

    /// Prefetches the blocks of these offsets, as far as they are in the first one's page.
    #[inline]
    pub fn prefetch(&self, offsets: Range<usize>) {
        if let Some(Some(page)) = self.pages.get(offsets.start / PAGE) {
            let start = offsets.start % PAGE;
            let end = PAGE.min(start + offsets.len());
            simd::prefetch(&page[start / BLOCK..end.div_ceil(BLOCK)]);
        }
    }

    /// The messages of the block that holds `offset`.
    #[inline]
    pub fn mailbox(&mut self, offset: usize) -> &mut Mailbox {
        &mut self.block(offset).mailbox
    }

    /// Notes an atomic read of a word that its writers have released. A thread that learns from it
    /// that they are done, as from a reference count, may then overwrite the word itself.
    pub fn observe(&mut self, offset: usize, size: usize, mut read: Record, overlap: &Overlap) {
        let (block, mut is_released) = (self.block(offset), false);
        block
            .mailbox
            .read(offset, size, overlap, |_| is_released = true);
        if let Some(granules) = block.granules.as_mut().filter(|_| is_released) {
            read.parts = (((1u32 << size.min(GRANULE)) - 1) << (offset % GRANULE)) as u8;
            record::observe(&mut granules[offset % BLOCK / GRANULE], read);
        }
    }

    /// Remembers one lane's access, or returns the earlier one that it races with.
    #[inline(always)]
    pub fn record(
        &mut self,
        mut offset: usize,
        size: usize,
        mut new: Record,
        actor: &Actor,
        overlap: &Overlap,
    ) -> Result<(), Record> {
        #[cold]
        fn empty() -> Box<[History; BLOCK / GRANULE]> {
            Box::new([[Record::FREE; _]; _])
        }
        let end = offset + size;
        while offset < end {
            let count = (end - offset).min(GRANULE - offset % GRANULE);
            new.parts = (((1u32 << count) - 1) << (offset % GRANULE)) as u8;
            let (block, at) = (self.block(offset), offset % BLOCK);
            block.newest_granule.note(new);
            let history = &mut block.granules.get_or_insert_with(empty)[at / GRANULE];
            let whole = block.newest_whole.may_race(new, overlap);
            let whole = whole.then(|| block.whole.map(|old| old.at(at, new.parts)));
            let earlier = whole.iter().flatten().chain(&*history).copied();
            let new = record::check_lanes(earlier.filter(|old| old.is_beside(&new, actor)), new)?;
            let races = || {
                whole
                    .iter()
                    .flat_map(|whole| record::races(whole, new, actor, overlap))
            };
            if races().next().is_some() || record::insert(history, new, actor, overlap).is_err() {
                // An unmarked write may yet be excused, and must not hide another access.
                let all = record::races(history, new, actor, overlap).chain(races());
                return Err(all
                    .min_by_key(Record::is_unmarked_write)
                    .expect("one was found"));
            }
            offset += count;
        }
        Ok(())
    }

    /// Remembers an access to the block that holds `offset`, unless some part of it may race.
    /// [`Self::record`] then tells which.
    #[inline]
    pub fn record_block(
        &mut self,
        offset: usize,
        new: Record<u32>,
        actor: &Actor,
        overlap: &Overlap,
    ) -> bool {
        let (block, mut read_by_others) = (self.block(offset), 0);
        for old in &block.whole {
            if old.is_beside(&new, actor) && !old.has_lanes_of(&new) {
                if old.writes() || new.writes() || old.lane == Accessor::UNKNOWN {
                    return false;
                }
                read_by_others |= old.parts & new.parts;
            }
        }
        if block.newest_granule.may_race(new, overlap)
            && let Some(granules) = &mut block.granules
        {
            let mut left = Newest::default();
            for (history, at) in granules.iter_mut().zip((0..).step_by(GRANULE)) {
                let part = new.at(at, u8::MAX);
                let is_by_another = |old: &Record| {
                    old.is_beside(&part, actor)
                        && old.lane.is_apart_from(new.at(at, old.parts).lane)
                };
                if history.iter().any(is_by_another)
                    || record::supersede(history, part, actor, overlap).is_err()
                {
                    return false;
                }
                let kept = history.iter().filter(|old| old.parts != 0);
                kept.for_each(|&old| left.note(old));
            }
            if left.any == 0 {
                block.granules = None;
            }
            block.newest_granule = left;
        }
        block.newest_whole.note(new);
        let mut shared = new.with_parts(read_by_others);
        shared.lane = shared.lane.with_others();
        let mut insert = |new: Record<u32>| {
            new.parts == 0 || record::insert(&mut block.whole, new, actor, overlap).is_ok()
        };
        insert(shared) && insert(new.with_parts(new.parts & !read_by_others))
    }

    fn blocks(&mut self) -> impl Iterator<Item = &mut Block> {
        self.pages.iter_mut().flatten().flat_map(|page| &mut **page)
    }

    /// Tells `sweep` of the teams whose accesses are remembered.
    pub fn mark(&mut self, sweep: &mut Sweep) {
        sweep.work += self.pages.len();
        for block in self.blocks() {
            let granules = block.granules.as_deref().map_or(&[][..], |all| all);
            sweep.work += granules.len() + 1;
            let narrow = granules.iter().flatten().filter(|old| old.parts != 0);
            narrow.for_each(|old| sweep.keep(old.team));
            let wide = block.whole.iter().filter(|old| old.parts != 0);
            wide.for_each(|old| sweep.keep(old.team));
        }
    }

    pub fn prune(&mut self, sweep: &mut Sweep) {
        self.blocks().for_each(|block| block.mailbox.prune(sweep));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::order::View;
    use crate::{Atomicity, Scope};

    #[test]
    fn an_unmarked_write_does_not_hide_a_read() {
        let overlap = Overlap {
            launches: Vec::new(),
            horizon: 1,
        };
        let [first, second] = [0, 1].map(|warp| Actor::new(1, warp));
        let write = |actor| Record::new(actor, 0, true, Atomicity::Unmarked(Scope::Device));
        let read = Record::new(&first, 0, false, Atomicity::Plain);
        let mut shadow = Shadow::default();
        assert!(shadow.record_block(0, write(&first).of_block(0, 4, 0..BLOCK), &first, &overlap));
        assert!(shadow.record(8, 4, read, &first, &overlap).is_ok());
        let old = shadow.record(8, 4, write(&second), &second, &overlap);
        assert_eq!(old.unwrap_err().verb(), "read");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        /// So few accesses are never forgotten, so the first race must be the model's.
        #[test]
        fn blocks_and_granules_find_the_same_races(
            steps in prop::collection::vec((0..3usize, any::<[bool; 3]>(), 0..2usize, 0..3usize), 1..=5),
        ) {
            let overlap = Overlap { launches: Vec::new(), horizon: 1 };
            let mut actors: Vec<_> = (0..3).map(|warp| Actor::new(1, warp)).collect();
            let mut shadow = Shadow::default();
            let mut since_barrier: Vec<(usize, bool, bool, (usize, usize))> = Vec::new();
            for (warp, [writes, whole, barrier], block, lane) in steps {
                if barrier {
                    let mut view = View::new(1);
                    actors.iter_mut().for_each(|actor| actor.release_into(&mut view));
                    actors.iter_mut().for_each(|actor| actor.view.join(&view));
                    since_barrier.clear();
                }
                let (actor, start) = (&actors[warp], block * BLOCK);
                let mut new = Record::new(actor, 0, writes, Atomicity::Plain);
                let expected = since_barrier.iter().any(|&(other, wrote, filled, place)| {
                    let meets = place == (block, lane) || place.0 == block && (whole || filled);
                    other != warp && (writes || wrote) && meets
                });
                let races = if whole {
                    !shadow.record_block(start, new.of_block(0, 4, 0..BLOCK), actor, &overlap)
                } else {
                    new.lane = Accessor::new(lane, false);
                    let old = shadow.record(start + 4 * lane, 4, new, actor, &overlap).err();
                    prop_assert!(old.is_none_or(|old| old.lane == new.lane));
                    old.is_some()
                };
                prop_assert_eq!(races, expected);
                if races {
                    break;
                }
                since_barrier.push((warp, writes, whole, (block, lane)));
            }
        }

        /// Each access is of one word, or of the words from that on by consecutive lanes. No more than
        /// three are between two meetings, so none is forgotten.
        #[test]
        fn lanes_race_unless_they_have_met(
            steps in prop::collection::vec((any::<[bool; 2]>(), 0..6u8, 0..2usize, 0..3usize), 1..=8),
        ) {
            let overlap = Overlap { launches: Vec::new(), horizon: 1 };
            let (mut actor, mut shadow) = (Actor::new(1, 0), Shadow::default());
            let mut count = 0;
            let mut since_meeting: Vec<(bool, usize, usize)> = Vec::new();
            for ([writes, whole], chance, word, lane) in steps {
                count += 1;
                if chance == 0 || count > 3 {
                    count = 1;
                    actor.meet();
                    since_meeting.clear();
                }
                let accesses: Vec<_> = match whole {
                    true => (word..BLOCK / 4).map(|at| (writes, at, at - word + lane)).collect(),
                    false => vec![(writes, word, lane)],
                };
                let expected = accesses.iter().any(|new| {
                    let clashes = |old: &(_, _, _)| (old.0 || new.0) && old.1 == new.1 && old.2 != new.2;
                    since_meeting.iter().any(clashes)
                });
                let mut new = Record::new(&actor, 0, writes, Atomicity::Plain);
                let is_done = whole && shadow.record_block(0, new.of_block(lane, 4, 4 * word..BLOCK), &actor, &overlap);
                let races = !is_done && accesses.iter().any(|&(_, word, lane)| {
                    new.lane = Accessor::new(lane, false);
                    shadow.record(4 * word, 4, new, &actor, &overlap).is_err()
                });
                prop_assert_eq!(races, expected);
                if races {
                    break;
                }
                since_meeting.extend(accesses);
            }
        }
    }
}
