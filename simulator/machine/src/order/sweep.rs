//! Forgets the clocks of teams that no race can involve any more.
//!
//! A team's clocks are only ever compared with its remembered accesses. Once it has ended and
//! none of those is left, every view can drop it. So the views grow with the resident teams and
//! the memory touched, and not with the grid.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::view::Pruned;
use super::{Message, View};

/// One pass over the machine: first every call of [`Self::keep`], then the pruning.
#[derive(Default)]
pub(crate) struct Sweep {
    kept: HashSet<u32>,
    last_kept: u32,
    /// What shared nodes and messages have become, so that they stay shared. The originals are
    /// held too, so that their addresses are not reused.
    nodes: Pruned,
    messages: HashMap<*const Message, [Arc<Message>; 2]>,
    /// The pieces of state visited, each of about a cache line.
    pub work: usize,
}

impl Sweep {
    #[inline]
    pub fn keep(&mut self, team: u32) {
        if std::mem::replace(&mut self.last_kept, team) != team {
            self.kept.insert(team);
        }
    }

    pub fn prune(&mut self, view: &mut View) {
        self.work += 1;
        view.retain(&|team| self.kept.contains(&team), &mut self.nodes);
    }

    pub(super) fn prune_message(&mut self, message: &mut Arc<Message>) {
        if !message
            .device
            .iter()
            .chain(&message.teams)
            .any(View::knows_other_teams)
        {
            return;
        }
        let key = Arc::as_ptr(message);
        if !self.messages.contains_key(&key) {
            let mut new = Message::clone(message);
            let views = new.device.iter_mut().chain(&mut new.teams);
            views.for_each(|view| self.prune(view));
            self.messages.insert(key, [message.clone(), Arc::new(new)]);
        }
        *message = self.messages[&key][1].clone();
    }
}
