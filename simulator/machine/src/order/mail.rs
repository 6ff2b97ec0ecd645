//! What atomic writes leave in memory for atomic reads to pick up.

use std::sync::Arc;

use super::{BLOCK, Overlap, Sweep, View};
use crate::memory::WORD;

/// The most teams whose team-scope releases one word remembers.
const MAX_TEAM_VIEWS: usize = 64;

/// What the writers of an atomic word had released.
#[derive(Clone, Default)]
pub(crate) struct Message {
    /// For any reader.
    pub(super) device: Option<View>,
    /// Each for the readers in its own team.
    pub(super) teams: Vec<View>,
    pub(super) newest_team: u32,
}

impl Message {
    fn merge(&mut self, other: &Self) {
        self.newest_team = self.newest_team.max(other.newest_team);
        match (&mut self.device, &other.device) {
            (Some(known), Some(new)) => known.join(new),
            (known @ None, new) => known.clone_from(new),
            (Some(_), None) => {}
        }
        for new in &other.teams {
            match self.teams.iter_mut().find(|known| known.team == new.team) {
                Some(known) => known.join(new),
                None => self.teams.push(new.clone()),
            }
        }
        self.teams
            .drain(..self.teams.len().saturating_sub(MAX_TEAM_VIEWS));
    }
}

type Slot = Option<Arc<Message>>;

/// The messages in one block. An access finds its message by its first byte.
#[derive(Default)]
pub(crate) struct Mailbox {
    /// What a store that filled the block left, and each lane's size. `wide` is then empty.
    whole: Option<(Arc<Message>, usize)>,
    /// Those of writes of a word or more, one for each word, and of narrower ones, one for each
    /// byte. Each list is empty until it is needed.
    wide: Box<[Slot]>,
    narrow: Box<[Slot]>,
}

impl Mailbox {
    /// Passes on the messages that a read picks up, but not those of launches that have finished.
    #[inline]
    pub fn read(
        &self,
        offset: usize,
        size: usize,
        overlap: &Overlap,
        receive: impl FnMut(&Arc<Message>),
    ) {
        let at = offset % BLOCK;
        let narrow = self.narrow.get(at..BLOCK.min(at + size));
        let parts = self.wide.get(at / WORD).into_iter();
        let whole = self.whole.iter().filter(|(_, step)| at % step < WORD);
        whole
            .map(|(message, _)| message)
            .chain(parts.chain(narrow.unwrap_or_default()).flatten())
            .filter(|message| message.newest_team >= overlap.horizon)
            .for_each(receive);
    }

    #[inline]
    fn slot(&mut self, offset: usize, size: usize) -> &mut Slot {
        if size < WORD {
            if self.narrow.is_empty() {
                self.narrow = vec![None; BLOCK].into();
            }
            return &mut self.narrow[offset % BLOCK];
        }
        if self.wide.is_empty() {
            self.wide = vec![None; BLOCK / WORD].into();
            if let Some((message, step)) = self.whole.take() {
                let slots = self.wide.iter_mut().step_by(step / WORD);
                slots.for_each(|slot| *slot = Some(message.clone()));
            }
        }
        &mut self.wide[offset % BLOCK / WORD]
    }

    /// A store starts afresh: its readers synchronise with no earlier writer.
    #[inline]
    pub fn replace(&mut self, offset: usize, size: usize, message: Option<&Arc<Message>>) {
        let known = self.slot(offset, size);
        if known.as_ref().map(Arc::as_ptr) != message.map(Arc::as_ptr) {
            *known = message.cloned();
        }
    }

    /// The same for stores of `size` bytes each, a word or more, that fill the block.
    #[inline]
    pub fn replace_all(&mut self, size: usize, message: Option<&Arc<Message>>) {
        self.whole = message.map(|message| (message.clone(), size));
        self.wide = Box::default();
    }

    /// A read-modify-write passes on what earlier writers released.
    pub fn extend(
        &mut self,
        offset: usize,
        size: usize,
        message: &Arc<Message>,
        overlap: &Overlap,
    ) {
        match self.slot(offset, size) {
            Some(known) if Arc::ptr_eq(known, message) => {}
            Some(known) if known.newest_team >= overlap.horizon => {
                Arc::make_mut(known).merge(message)
            }
            stale => *stale = Some(message.clone()),
        }
    }

    pub(super) fn prune(&mut self, sweep: &mut Sweep) {
        let parts = self.wide.iter_mut().chain(&mut self.narrow).flatten();
        parts
            .chain(self.whole.as_mut().map(|(message, _)| message))
            .for_each(|message| sweep.prune_message(message));
    }
}
