//! A team's barriers, which count whole warps.

use crate::order::View;

pub(crate) const BARRIERS: usize = 16;

/// A warp's arrival at a barrier. The default is a plain wait for the whole team.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    /// Which of the team's 16 barriers.
    pub id: u32,
    /// How many warps it waits for. `None` means all that have not exited.
    pub warps: Option<u32>,
    /// Whether the code promises that all warps arrive by the same instruction.
    pub aligned: bool,
    /// Whether the warp goes on without waiting.
    pub passes: bool,
    /// Whether it only holds warps back. It then passes on what they have released for their
    /// team, to their next acquire, as an atomic word would.
    pub unfenced: bool,
    pub votes: Votes,
}

/// A tally that a barrier sums over its warps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Votes {
    pub yes: u32,
    pub no: u32,
}

/// A barrier that some warps have reached.
pub(crate) struct Barrier {
    /// The first arrival, with the votes of all.
    pub first: Arrival,
    pub first_warp: usize,
    pub first_pc: u32,
    pub arrived: u32,
    /// What the arriving warps had done and seen.
    pub view: View,
}

impl Barrier {
    pub fn is_complete(&self, live_warps: u32) -> bool {
        self.arrived >= self.first.warps.unwrap_or(live_warps)
    }

    /// Whether `arrival` at `pc` breaks a promise of alignment. Barriers for part of a team are
    /// exempt, as producers and consumers reach those from different places by design.
    pub fn diverges(&self, arrival: &Arrival, pc: u32) -> bool {
        let whole_team = arrival.warps.is_none() && self.first.warps.is_none();
        whole_team && (arrival.aligned || self.first.aligned) && pc != self.first_pc
    }
}
