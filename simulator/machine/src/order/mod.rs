//! Happens-before between warps, and the races that break it.
//!
//! A warp is one actor with one clock, which ticks at each release. What it knows of other clocks
//! is its [`View`]. Views travel through barriers, and through the [`Message`] that an atomic
//! write leaves in memory for an atomic read to pick up.
//!
//! Between the lanes of one warp there is a simpler rule, in [`lanes`].

mod lanes;
mod mail;
mod record;
mod shadow;
mod sweep;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use lanes::Accessor;
use mail::Message;
pub(crate) use record::Record;
pub(crate) use shadow::{BLOCK, Shadow};
pub(crate) use sweep::Sweep;
pub(crate) use view::View;

use crate::Kernel;

/// The threads that an atomic operation or a fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Team,
    Device,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomicity {
    Plain,
    /// The instruction set spells a plain access and a relaxed atomic one of up to this scope
    /// alike. It counts as atomic against an `Atomic` access, and as plain against any other,
    /// except that two such writes of the same value do not race.
    Unmarked(Scope),
    /// A relaxed atomic access. Stronger orderings add a release before or an acquire after.
    Atomic(Scope),
}

impl Atomicity {
    #[inline]
    pub(crate) fn scope(self) -> Option<Scope> {
        match self {
            Self::Plain => None,
            Self::Unmarked(scope) | Self::Atomic(scope) => Some(scope),
        }
    }

    #[inline]
    pub(crate) fn is_atomic(self) -> bool {
        matches!(self, Self::Atomic(_))
    }
}

/// A launch, with the serial numbers of its teams. No two teams ever share one.
#[derive(Clone)]
pub(crate) struct Teams {
    pub serials: Range<u32>,
    pub kernel: Arc<dyn Kernel>,
}

/// The launches that have run at the same time as one launch, or could have, itself first.
/// All others happen before it.
pub(crate) struct Overlap {
    pub launches: Vec<Teams>,
    /// No team in `launches` has a lower serial number.
    pub horizon: u32,
}

impl Overlap {
    pub fn add(&mut self, other: Teams) {
        if self.find(other.serials.start).is_none() {
            self.horizon = self.horizon.min(other.serials.start);
            self.launches.push(other);
        }
    }

    pub fn find(&self, team: u32) -> Option<&Teams> {
        self.launches
            .iter()
            .find(|launch| launch.serials.contains(&team))
    }
}

/// One warp's place in the order. The arrays hold team scope, then wider scopes.
pub(crate) struct Actor {
    pub warp: usize,
    pub view: View,
    /// Its clock when its lanes last met.
    met: u32,
    /// Its view at its last release.
    released: [Option<View>; 2],
    /// `released`, as atomic writes leave it in memory.
    outgoing: [Option<Arc<Message>>; 2],
    /// What its atomic reads have picked up, which the next acquire adds to its view.
    pending: [Option<View>; 2],
}

fn reach(scope: Scope) -> usize {
    usize::from(scope > Scope::Team)
}

impl Actor {
    pub fn new(team: u32, warp: usize) -> Self {
        let mut view = View::new(team);
        view.warps[warp] = 1;
        Self {
            warp,
            view,
            met: 1,
            released: [None, None],
            outgoing: [None, None],
            pending: [None, None],
        }
    }

    #[inline]
    pub fn clock(&self) -> u32 {
        self.view.warps[self.warp]
    }

    /// Adds all that the warp has done or seen so far to `view`.
    pub fn release_into(&mut self, view: &mut View) {
        view.join(&self.view);
        self.tick();
    }

    /// Adds what the warp has released for its team to `view`.
    pub fn send_into(&self, view: &mut View) {
        if let Some(released) = &self.released[reach(Scope::Team)] {
            view.join(released);
        }
    }

    /// Keeps `view` for the next acquire.
    pub fn receive_from_team(&mut self, view: &View) {
        let own = self.view.team;
        self.pending[reach(Scope::Team)]
            .get_or_insert_with(|| View::new(own))
            .join(view);
    }

    fn tick(&mut self) {
        self.view.warps[self.warp] = self.clock().saturating_add(1);
    }

    #[inline]
    pub fn meet(&mut self) {
        self.tick();
        self.met = self.clock();
    }

    pub fn release(&mut self, scope: Scope) {
        self.released[..=reach(scope)].fill(Some(self.view.clone()));
        self.outgoing = [None, None];
        self.tick();
    }

    pub fn acquire(&mut self, scope: Scope) {
        for view in self.pending[..=reach(scope)]
            .iter_mut()
            .filter_map(Option::take)
        {
            self.view.join(&view);
        }
    }

    /// What an atomic write of `scope` carries, if the warp has ever released.
    pub fn message(&mut self, scope: Scope) -> Option<&Arc<Message>> {
        let [team, device] = &self.released;
        let team = team.as_ref()?;
        Some(self.outgoing[reach(scope)].get_or_insert_with(|| {
            let device = device.clone().filter(|_| scope > Scope::Team);
            Arc::new(Message {
                device,
                teams: vec![team.clone()],
                newest_team: team.team,
            })
        }))
    }

    pub fn prune(&mut self, sweep: &mut Sweep) {
        let others = self.released.iter_mut().chain(&mut self.pending).flatten();
        others
            .chain([&mut self.view])
            .for_each(|view| sweep.prune(view));
        self.outgoing = [None, None];
    }

    pub fn receive(&mut self, message: &Message, scope: Scope) {
        let own = self.view.team;
        let from_team = message.teams.iter().find(|view| view.team == own);
        let from_device = message.device.as_ref().filter(|_| scope > Scope::Team);
        for (pending, view) in self.pending.iter_mut().zip([from_team, from_device]) {
            if let Some(view) = view {
                pending.get_or_insert_with(|| View::new(own)).join(view);
            }
        }
    }
}
