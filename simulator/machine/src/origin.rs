//! Launches that the host has left unordered, though one happened to end before the other began.

use std::collections::VecDeque;

use crate::order::Teams;

/// How many launches with an origin a later one can race with.
const REMEMBERED: usize = 256;

/// The piece of the host's work that makes a launch.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub task: u64,
    /// The earlier tasks that it need not wait for.
    pub unordered: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Origins(VecDeque<(Origin, Teams)>);

impl Origins {
    /// Remembers a launch, and returns the earlier ones that nothing orders it with.
    pub fn add(&mut self, origin: Origin, teams: Teams) -> Vec<Teams> {
        let unordered = self.0.iter().filter(|(other, _)| {
            origin.unordered.contains(&other.task) || other.unordered.contains(&origin.task)
        });
        let unordered = unordered.map(|(_, teams)| teams.clone()).collect();
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back((origin, teams));
        unordered
    }
}
