//! Streams of commands, and the scheduler that interleaves their launches.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use crate::context::World;
use crate::launch::Running;
use crate::progress::Progress;
use crate::team::Team;
use crate::{Counters, Fault, Kind, Launch, Memory, Options, Report};

/// Warp instructions in one call of [`Machine::advance`], roughly.
const SLICE: u64 = 20_000;
/// The most teams that a report of spinning lists for each launch.
const LISTED_TEAMS: usize = 3;

/// A queue whose commands run in order. Different streams run at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stream(pub u64);

pub type Work = Box<dyn FnOnce(&mut Memory) -> Result<(), Fault> + Send>;
pub type Callback = Box<dyn FnOnce() + Send>;

pub enum Command {
    Launch(Launch),
    /// A copy, a signal or the like. It runs with the device locked.
    Work(Work),
    /// Notes the device's clock.
    Stamp(Arc<OnceLock<u64>>),
    /// Holds up the stream until this returns true. It runs with the device locked.
    WaitUntil(Box<dyn FnMut() -> bool + Send>),
    /// Host code that may call the driver. It runs with the device unlocked, and the stream waits.
    Callback(Callback),
}

/// How a call of [`Machine::advance`] ended.
pub enum Status {
    /// Some work was done.
    Advanced,
    /// There is nothing to do, or all streams wait for the host.
    Idle,
    /// The caller must run this, then call [`Machine::resume`].
    Callback(Stream, Callback),
    /// All warps spin. Only a new command can save them.
    Stalled,
}

#[derive(Default)]
struct Queue {
    commands: VecDeque<Command>,
    /// Whether a launch or a callback is in progress.
    busy: bool,
}

pub struct Machine {
    world: World,
    /// The streams that have work.
    queues: BTreeMap<Stream, Queue>,
    running: Vec<(Stream, Running)>,
    streams: u64,
    next_team_serial: u32,
    stalled: bool,
    last_counters: Option<Counters>,
}

impl Machine {
    pub fn new(options: Options) -> Self {
        let (memory, random) = (
            Memory::new(options.seed),
            fastrand::Rng::with_seed(options.seed),
        );
        Self {
            world: World {
                options,
                memory,
                random,
                progress: Progress::new(),
            },
            queues: BTreeMap::new(),
            running: Vec::new(),
            streams: 0,
            next_team_serial: 1,
            stalled: false,
            last_counters: None,
        }
    }

    pub fn memory(&mut self) -> &mut Memory {
        &mut self.world.memory
    }

    /// The warp instructions run so far, which is what device clocks show.
    pub fn clock(&self) -> u64 {
        self.world.progress.now
    }

    /// The counters of the launch that finished last.
    pub fn last_counters(&self) -> Option<&Counters> {
        self.last_counters.as_ref()
    }

    /// Makes a stream, numbered from 1. An idle one holds nothing, so none need be destroyed.
    pub fn create_stream(&mut self) -> Stream {
        self.streams += 1;
        Stream(self.streams)
    }

    pub fn submit(&mut self, stream: Stream, command: Command) {
        self.queues
            .entry(stream)
            .or_default()
            .commands
            .push_back(command);
    }

    pub fn is_idle(&self, stream: Stream) -> bool {
        self.queues
            .get(&stream)
            .is_none_or(|queue| !queue.busy && queue.commands.is_empty())
    }

    pub fn all_idle(&self) -> bool {
        self.queues.keys().all(|&stream| self.is_idle(stream))
    }

    /// Lets `stream` go on after its callback.
    pub fn resume(&mut self, stream: Stream) {
        self.queues.entry(stream).or_default().busy = false;
    }

    /// Does a bounded amount of work. After a report the machine must not be advanced again.
    pub fn advance(&mut self) -> Result<Status, Report> {
        let dispatched = self.dispatch()?;
        if !matches!(dispatched, Status::Idle) {
            self.stalled = false;
            self.world.progress.made();
            return Ok(dispatched);
        }
        if self.running.is_empty() {
            return Ok(Status::Idle);
        }
        // Counting turns as well bounds the slice whatever the warps do.
        let end = self.clock() + SLICE;
        for _ in 0..SLICE {
            if self.stalled || self.clock() >= end {
                break;
            }
            let index = self.world.random.usize(..self.running.len());
            self.running[index].1.run_turn(&mut self.world)?;
            self.stalled = !self.running[index].1.teams.is_empty() && self.is_spinning()?;
            if self.retire()? {
                break;
            }
        }
        Ok(if self.stalled {
            Status::Stalled
        } else {
            Status::Advanced
        })
    }

    /// Runs everything that was submitted, for callers with no other host thread.
    pub fn finish(&mut self) -> Result<(), Report> {
        loop {
            match self.advance()? {
                Status::Advanced => {}
                Status::Idle => return Ok(()),
                Status::Stalled => return Err(self.stall_report()),
                Status::Callback(stream, callback) => {
                    callback();
                    self.resume(stream);
                }
            }
        }
    }

    /// Starts the commands whose turn has come.
    fn dispatch(&mut self) -> Result<Status, Report> {
        let mut status = Status::Idle;
        self.queues
            .retain(|_, queue| queue.busy || !queue.commands.is_empty());
        for (&stream, queue) in &mut self.queues {
            while !queue.busy
                && let Some(command) = queue.commands.pop_front()
            {
                match command {
                    Command::Work(work) => work(&mut self.world.memory)?,
                    Command::WaitUntil(mut ready) => {
                        if !ready() {
                            queue.commands.push_front(Command::WaitUntil(ready));
                            break;
                        }
                    }
                    Command::Stamp(time) => {
                        time.get_or_init(|| self.world.progress.now);
                    }
                    Command::Callback(callback) => {
                        queue.busy = true;
                        return Ok(Status::Callback(stream, callback));
                    }
                    Command::Launch(launch) => {
                        let mut launch = Running::new(launch, self.next_team_serial)?;
                        self.next_team_serial = launch.serials_end();
                        self.running
                            .iter_mut()
                            .for_each(|(_, other)| launch.overlap(other));
                        launch.refill(&mut self.world);
                        self.running.push((stream, launch));
                        queue.busy = true;
                    }
                }
                status = Status::Advanced;
            }
        }
        Ok(status)
    }

    /// Ends the launches that have no team left, and returns whether there were any.
    fn retire(&mut self) -> Result<bool, Report> {
        let before = self.running.len();
        while let Some(index) = self
            .running
            .iter()
            .position(|(_, launch)| launch.teams.is_empty())
        {
            let (stream, launch) = self.running.remove(index);
            if let Some(path) = &self.world.options.counters {
                launch.common.counters.append_to(path).map_err(|error| {
                    Fault::new(
                        Kind::Invalid,
                        format!("cannot write {}: {error}", path.display()),
                    )
                })?;
            }
            self.last_counters = Some(launch.common.counters);
            self.resume(stream);
        }
        Ok(self.running.len() < before)
    }

    fn is_spinning(&mut self) -> Result<bool, Report> {
        if self.world.progress.polls >= self.world.options.spin_limit
            && self
                .running
                .iter()
                .flat_map(|(_, launch)| &launch.teams)
                .all(Team::is_polling)
        {
            return Ok(true);
        }
        if !self.world.progress.probe_is_due() {
            return Ok(false);
        }
        for (_, launch) in &mut self.running {
            if !launch.is_cycling(&mut self.world)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Describes a machine that is [`Status::Stalled`].
    pub fn stall_report(&self) -> Report {
        let mut places = Vec::new();
        for (_, launch) in &self.running {
            let listed = launch.teams.iter().take(LISTED_TEAMS);
            places.extend(listed.flat_map(|team| team.whereabouts(&launch.common)));
            if launch.teams.len() > LISTED_TEAMS {
                let more = launch.teams.len() - LISTED_TEAMS;
                places.push((
                    format!("{more} more resident teams are stuck too"),
                    Vec::new(),
                ));
            }
            if launch.unstarted_teams() > 0 {
                let more = launch.unstarted_teams();
                let note =
                    format!("{more} teams cannot start until others end (see --resident-teams)");
                places.push((note, Vec::new()));
            }
        }
        let message =
            "endless spinning: every running thread loops, and none changes memory".into();
        Report {
            kind: Kind::Deadlock,
            message,
            places,
        }
    }
}
