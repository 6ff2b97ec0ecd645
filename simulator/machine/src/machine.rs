//! Streams of commands, and the scheduler that interleaves their launches.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use crate::context::World;
use crate::counters::append_line;
use crate::findings::Findings;
use crate::launch::Running;
use crate::order::Sweep;
use crate::origin::Origins;
use crate::profile::Profile;
use crate::progress::Progress;
use crate::team::Team;
use crate::trace::Trace;
use crate::{Counters, Debugger, Fault, Kind, Launch, Memory, Options, Origin, Report, Stopped};

/// Warp instructions in one call of [`Machine::advance`], roughly.
const SLICE: u64 = 20_000;
/// The most teams that a report of spinning lists for each launch.
const LISTED_TEAMS: usize = 3;

/// The fewest teams that start between two sweeps.
const TEAMS_PER_SWEEP: usize = 1024;
/// With much memory in use sweeps are rarer, so that each team pays for this much of their work.
const SWEEP_WORK_PER_TEAM: usize = 16;

const STILL: &str = "none changes memory";
const RECURRING: &str = "memory keeps returning to the same contents";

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
    /// Each with the device that was selected when it came, and for a launch its origin.
    commands: VecDeque<(Command, u32, Option<Origin>)>,
    /// Whether a launch or a callback is in progress.
    busy: bool,
}

/// All devices. They share one clock and one schedule.
pub struct Machine {
    world: World,
    /// The streams that have work.
    queues: BTreeMap<Stream, Queue>,
    running: Vec<(Stream, Running)>,
    streams: u64,
    next_team_serial: u32,
    /// Why the machine is stalled, if it is.
    stalled: Option<&'static str>,
    last_counters: Option<Counters>,
    /// That of the next launch to be submitted.
    origin: Option<Origin>,
    origins: Origins,
    profile: Profile,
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
                debugger: None,
                memory,
                random,
                progress: Progress::new(),
                findings: Findings::default(),
                trace: None,
                teams_until_sweep: TEAMS_PER_SWEEP,
            },
            queues: BTreeMap::new(),
            running: Vec::new(),
            streams: 0,
            next_team_serial: 1,
            stalled: None,
            last_counters: None,
            origin: None,
            origins: Origins::default(),
            profile: Profile::default(),
        }
    }

    pub fn attach(&mut self, debugger: &'static dyn Debugger) {
        self.world.debugger = Some(debugger);
    }

    /// Chooses the device for the allocations and launches that follow, until the next advance.
    pub fn select(&mut self, device: u32) {
        assert!(device < self.world.options.devices);
        self.world.memory.selected = device;
    }

    /// Says where the next launch comes from. One with no origin can race only with those that
    /// do run at the same time.
    pub fn attribute(&mut self, origin: Option<Origin>) {
        self.origin = origin;
    }

    pub(crate) fn has_launched(&self) -> bool {
        self.next_team_serial > 1
    }

    /// How many reports have been printed without stopping.
    pub(crate) fn reports(&self) -> usize {
        self.world.findings.reports()
    }

    pub(crate) fn write_profile(&self) {
        if let Some(path) = &self.world.options.profile {
            let kernels = self.profile.kernels(self.world.options.arch);
            kernels.for_each(|kernel| append_line(path, &kernel));
        }
    }

    /// Warns of the copies to the host that have held unwritten bytes.
    pub(crate) fn warn_of_copies(&mut self) {
        for copy in std::mem::take(&mut self.world.memory.unwritten_copies) {
            self.world.findings.warn_of(copy, &self.world.options);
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
        let origin = (self.origin).take_if(|_| matches!(command, Command::Launch(_)));
        self.queues.entry(stream).or_default().commands.push_back((
            command,
            self.world.memory.selected,
            origin,
        ));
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
        self.warn_of_copies();
        if !matches!(dispatched, Status::Idle) {
            self.stalled = None;
            self.world.progress.made();
            return Ok(dispatched);
        }
        if self.running.is_empty() {
            return Ok(Status::Idle);
        }
        if self.world.teams_until_sweep == 0 {
            self.sweep();
        }
        // Counting turns as well bounds the slice whatever the warps do.
        let end = self.clock() + SLICE;
        for _ in 0..SLICE {
            if self.stalled.is_some() || self.clock() >= end {
                break;
            }
            let index = self.world.random.usize(..self.running.len());
            self.running[index].1.run_turn(&mut self.world)?;
            if !self.running[index].1.teams.is_empty() {
                self.stalled = self.spinning()?;
            }
            if self.retire() {
                break;
            }
        }
        Ok(if self.stalled.is_some() {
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
                && let Some((command, device, origin)) = queue.commands.pop_front()
            {
                match command {
                    Command::Work(work) => work(&mut self.world.memory)?,
                    Command::WaitUntil(mut ready) => {
                        if !ready() {
                            queue
                                .commands
                                .push_front((Command::WaitUntil(ready), device, origin));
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
                        let mut launch = Running::new(launch, device, self.next_team_serial)?;
                        self.next_team_serial = launch.serials_end();
                        if let Some(debugger) = self.world.debugger {
                            launch.common.breakpoints =
                                debugger.breakpoints(&*launch.common.kernel);
                        }
                        self.running
                            .iter_mut()
                            .for_each(|(_, other)| launch.overlap(other));
                        let overlap = &mut launch.common.overlap;
                        if let Some(origin) = origin {
                            let unordered = self.origins.add(origin, overlap.launches[0].clone());
                            unordered.into_iter().for_each(|other| overlap.add(other));
                        }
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
    fn retire(&mut self) -> bool {
        let before = self.running.len();
        while let Some(index) = self
            .running
            .iter()
            .position(|(_, launch)| launch.teams.is_empty())
        {
            let (stream, launch) = self.running.remove(index);
            if let Some(path) = &self.world.options.counters {
                append_line(path, &launch.common.counters);
            }
            if self.world.options.profile.is_some() {
                self.profile.add(&launch.common);
            }
            self.last_counters = Some(launch.common.counters);
            self.resume(stream);
        }
        if self.running.is_empty() {
            self.world.memory.return_to_host();
        }
        self.running.len() < before
    }

    fn sweep(&mut self) {
        let (mut sweep, memory) = (Sweep::default(), &mut self.world.memory);
        let launches = self.running.iter_mut();
        let mut teams: Vec<_> = launches.flat_map(|(_, launch)| &mut launch.teams).collect();
        // Shared memory remembers only the accesses of its own team.
        teams.iter().for_each(|team| sweep.keep(team.serial()));
        memory.shadows().for_each(|shadow| shadow.mark(&mut sweep));
        teams.iter_mut().for_each(|team| team.prune(&mut sweep));
        memory.shadows().for_each(|shadow| shadow.prune(&mut sweep));
        self.world.teams_until_sweep = TEAMS_PER_SWEEP.max(sweep.work / SWEEP_WORK_PER_TEAM);
    }

    /// Says why no running warp can ever end, if that is so.
    fn spinning(&mut self) -> Result<Option<&'static str>, Report> {
        if self.world.progress.polls >= self.world.options.spin_limit
            && self
                .running
                .iter()
                .flat_map(|(_, launch)| &launch.teams)
                .all(Team::is_polling)
        {
            return Ok(Some(STILL));
        }
        if !self.world.progress.probe_is_due() {
            return Ok(None);
        }
        self.world.trace = Some(Trace::default());
        let mut cycling = true;
        for (_, launch) in &mut self.running {
            cycling = cycling && launch.is_cycling(&mut self.world)?;
        }
        let trace = self.world.trace.take().filter(|_| cycling);
        Ok(trace.map(|trace| if trace.has_changes { RECURRING } else { STILL }))
    }

    /// What the debugger says of the launch that caused a report, or of all if none did.
    pub fn describe_threads(&self) -> String {
        let launches = || self.running.iter().map(|(_, launch)| launch);
        let is_stall = !launches().any(|launch| launch.has_failed);
        let describe = |launch: &Running| {
            let stopped = Stopped::new(&launch.common, &self.world.memory, launch.teams.iter());
            self.world.debugger?.describe(&stopped)
        };
        let concerned = launches().filter(|launch| is_stall || launch.has_failed);
        concerned.filter_map(describe).collect()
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
        let reason = self.stalled.unwrap_or(STILL);
        let message = format!("endless spinning: every running thread loops, and {reason}");
        Report {
            kind: Kind::Deadlock,
            message,
            places,
        }
    }
}
