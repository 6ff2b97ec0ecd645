//! A launch in progress, which starts its teams in ascending order as room comes free.

use std::sync::Arc;

use crate::context::{ScalarLines, World};
use crate::order::{Overlap, Teams};
use crate::profile::Tallies;
use crate::team::{Others, Team};
use crate::{Counters, Fault, Kernel, Kind, Launch, Layout, MAX_TEAM_THREADS, Report};

/// The most shared memory that a team can have, with any gaps between its variables.
const MAX_SHARED_BYTES: u64 = 16 << 20;

/// The turns that a team gets in a row, on average. They keep its state in the host's caches.
const TURNS_PER_TEAM: u32 = 16;

/// What the teams of a launch have in common.
pub(crate) struct Common {
    pub kernel: Arc<dyn Kernel>,
    pub device: u32,
    pub grid: [u32; 3],
    pub team_shape: [u32; 3],
    pub shared: Layout,
    pub stack_bytes: u32,
    pub overlap: Overlap,
    pub counters: Counters,
    /// Empty unless a profile is wanted.
    pub tallies: Tallies,
    pub breakpoints: Vec<u32>,
    pub scalar_lines: ScalarLines,
}

impl Common {
    /// That of team 0.
    pub fn first_serial(&self) -> u32 {
        self.overlap.launches[0].serials.start
    }
}

pub(crate) struct Running {
    pub common: Common,
    pub teams: Vec<Team>,
    /// Whether one of its teams has caused a report.
    pub has_failed: bool,
    started: u64,
    /// The index of the team that had the last turn.
    focus: usize,
}

impl Running {
    /// Numbers the teams from `first_serial`.
    pub fn new(launch: Launch, device: u32, first_serial: u32) -> Result<Self, Fault> {
        let Launch {
            kernel,
            grid,
            team_shape,
            shared,
            stack_bytes,
        } = launch;
        let volume = |shape: [u32; 3]| shape.into_iter().map(u128::from).product::<u128>();
        let (teams, threads, name) = (volume(grid), volume(team_shape), kernel.name());
        if teams == 0
            || !(1..=MAX_TEAM_THREADS.into()).contains(&threads)
            || shared.size > MAX_SHARED_BYTES
        {
            let message = format!(
                "kernel {name} cannot be launched with {teams} teams of {threads} threads \
                 and {} bytes of shared memory",
                shared.size
            );
            return Err(Fault::new(Kind::Invalid, message));
        }
        let end = u32::try_from(u128::from(first_serial) + teams).map_err(|_| {
            Fault::new(
                Kind::Unsupported,
                format!("kernel {name} takes the program past 2^32 teams"),
            )
        })?;
        let counters = Counters {
            kernel: name.into(),
            teams: teams as u64,
            threads: threads as u32,
            ..Counters::default()
        };
        let own = Teams {
            serials: first_serial..end,
            kernel: kernel.clone(),
        };
        let overlap = Overlap {
            launches: vec![own],
            horizon: first_serial,
        };
        let common = Common {
            kernel,
            device,
            grid,
            team_shape,
            shared,
            stack_bytes,
            overlap,
            counters,
            tallies: Tallies::new(),
            breakpoints: Vec::new(),
            scalar_lines: ScalarLines::new(),
        };
        Ok(Self {
            common,
            teams: Vec::new(),
            has_failed: false,
            started: 0,
            focus: 0,
        })
    }

    pub fn serials_end(&self) -> u32 {
        self.common.overlap.launches[0].serials.end
    }

    /// Records that two launches run at the same time, so that their accesses can race.
    pub fn overlap(&mut self, other: &mut Self) {
        let (a, b) = (&mut self.common.overlap, &mut other.common.overlap);
        a.add(b.launches[0].clone());
        b.add(a.launches[0].clone());
    }

    pub fn unstarted_teams(&self) -> u64 {
        self.common.counters.teams - self.started
    }

    /// Replaces finished teams by new ones. No team is left once the launch is over.
    pub fn refill(&mut self, world: &mut World) {
        self.teams.retain(|team| !team.is_finished());
        while self.teams.len() < world.options.resident_teams as usize && self.unstarted_teams() > 0
        {
            self.teams
                .push(Team::start(self.started, &self.common, world));
            self.started += 1;
            world.teams_until_sweep = world.teams_until_sweep.saturating_sub(1);
        }
    }

    /// Runs a random warp for a random while.
    pub fn run_turn(&mut self, world: &mut World) -> Result<(), Report> {
        if self.focus >= self.teams.len() || world.random.u32(..TURNS_PER_TEAM) == 0 {
            self.focus = world.random.usize(..self.teams.len());
        }
        let (team, others) = single_out(&mut self.teams, self.focus);
        let warp = team.ready[world.random.usize(..team.ready.len())];
        // Short turns interleave finely, and long ones let a warp get far ahead.
        let longest = 4 << world.random.u32(..8);
        let steps = world.random.u32(1..=longest);
        team.run(warp, steps, others, &mut self.common, world)
            .inspect_err(|_| self.has_failed = true)?;
        if team.is_finished() {
            self.refill(world);
        }
        Ok(())
    }

    /// Whether every warp that can run is in a loop that it cannot leave by itself.
    pub fn is_cycling(&mut self, world: &mut World) -> Result<bool, Report> {
        let mut cycling = true;
        for index in 0..self.teams.len() {
            let (team, others) = single_out(&mut self.teams, index);
            cycling = cycling
                && team
                    .is_cycling(others, &mut self.common, world)
                    .inspect_err(|_| self.has_failed = true)?;
        }
        self.refill(world);
        Ok(cycling)
    }
}

fn single_out(teams: &mut [Team], index: usize) -> (&mut Team, Others<'_>) {
    let (before, rest) = teams.split_at_mut(index);
    let (team, after) = rest.split_first_mut().expect("the team is resident");
    (team, [before, after])
}
