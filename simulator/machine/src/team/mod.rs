//! A resident team: its warps, shared memory and barriers.

mod places;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::barrier::{BARRIERS, Barrier};
use crate::context::{WarpState, World};
use crate::kernel::coordinates;
use crate::launch::Common;
use crate::memory::Region;
use crate::order::{Sweep, View};
use crate::{Arrival, Context, Fault, Kind, Lanes, Report, Step, Warp, WarpPlace};

/// The longest loop, in instructions, in which a recurring state is found.
const PROBE_STEPS: u32 = 4096;
/// How often a probe hashes the state before it gives up.
const PROBE_HASHES: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Ready,
    AtBarrier(u32),
    Exited,
}

struct Member {
    code: Box<dyn Warp>,
    state: WarpState,
    phase: Phase,
}

/// The resident teams of a launch that come before and after one of them.
pub(crate) type Others<'a> = [&'a [Team]; 2];

pub(crate) struct Team {
    /// Its number in the launch.
    pub index: u64,
    members: Vec<Member>,
    /// The warps that can run.
    pub ready: Vec<usize>,
    live: u32,
    shared: Region,
    barriers: BTreeMap<u32, Barrier>,
    /// What the warps that have exited did. An exit counts as arrival at whole-team barriers.
    exited: View,
}

impl Team {
    pub fn start(index: u64, launch: &Common, world: &mut World) -> Self {
        let serial = launch.first_serial() + index as u32;
        let (threads, warp_size) = (launch.counters.threads as usize, launch.kernel.warp_size());
        let members: Vec<_> = (0..threads.div_ceil(warp_size))
            .map(|warp| {
                let place = WarpPlace {
                    launch: launch.first_serial(),
                    grid: launch.grid,
                    team_shape: launch.team_shape,
                    team: coordinates(index, launch.grid),
                    warp,
                    first_thread: warp * warp_size,
                    lanes: Lanes::below(warp_size.min(threads - warp * warp_size)),
                };
                let mut state = WarpState::new(place, serial, warp_size);
                state.pc = launch.kernel.entry();
                if launch.breakpoints.contains(&state.pc) {
                    state.hits.push((state.pc, place.lanes));
                }
                Member {
                    code: launch.kernel.start_warp(&place),
                    state,
                    phase: Phase::Ready,
                }
            })
            .collect();
        Self {
            index,
            ready: (0..members.len()).collect(),
            live: members.len() as u32,
            members,
            shared: Region::fresh(
                "shared memory",
                launch.shared.clone(),
                &mut world.memory.garbage,
            ),
            barriers: BTreeMap::new(),
            exited: View::new(serial),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.live == 0
    }

    /// The number by which the race check knows it.
    pub fn serial(&self) -> u32 {
        self.exited.team
    }

    pub fn prune(&mut self, sweep: &mut Sweep) {
        for member in &mut self.members {
            member.state.actor.prune(sweep);
        }
        let views = self.barriers.values_mut().map(|barrier| &mut barrier.view);
        views
            .chain([&mut self.exited])
            .for_each(|view| sweep.prune(view));
        self.shared.shadow.prune(sweep);
    }

    /// Runs a ready warp for at most `steps` instructions.
    pub fn run(
        &mut self,
        warp: usize,
        steps: u32,
        others: Others,
        launch: &mut Common,
        world: &mut World,
    ) -> Result<(), Report> {
        if world.options.profile.is_none() {
            return self.run_steps(warp, steps, others, launch, world).map(drop);
        }
        for _ in 0..steps {
            let before = launch.counters.tally();
            let goes_on = self.run_steps(warp, 1, others, launch, world)?;
            let pc = self.members[warp].state.pc;
            *launch.tallies.entry(pc).or_default() += launch.counters.tally().since(before);
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the warp's turn could have gone on.
    fn run_steps(
        &mut self,
        warp: usize,
        mut steps: u32,
        others: Others,
        launch: &mut Common,
        world: &mut World,
    ) -> Result<bool, Report> {
        let before = self.members[warp].state.instructions;
        let (mut outcome, mut polling) = (Ok(Step::Next), false);
        // A breakpoint does not end the turn, so that a seed gives the same schedule without it.
        loop {
            let Member { code, state, .. } = &mut self.members[warp];
            let mut cx = Context {
                world,
                launch,
                shared: &mut self.shared,
                warp: state,
                polling,
            };
            while steps > 0
                && !cx.polling
                && matches!(outcome, Ok(Step::Next))
                && !cx.warp.has_news()
            {
                outcome = code.step(&mut cx);
                steps -= 1;
            }
            polling = cx.polling;
            if !cx.warp.has_news() {
                break;
            }
            for fault in self.members[warp].state.faults.take() {
                let report = self.report(warp, fault, launch);
                world.findings.print(&report, &world.options);
            }
            if !self.members[warp].state.hits.is_empty() {
                self.stop(warp, others, launch, world);
            }
        }
        let state = &self.members[warp].state;
        launch.counters.warp_instructions += state.instructions - before;
        launch.counters.busiest_warp = launch.counters.busiest_warp.max(state.instructions);
        match outcome {
            Ok(Step::Next) => return Ok(!polling),
            Ok(Step::Yield) => return Ok(false),
            Ok(Step::Barrier(arrival)) => self.arrive(warp, arrival, launch, world),
            Ok(Step::Exit) => {
                world.progress.made();
                self.live -= 1;
                self.members[warp]
                    .state
                    .actor
                    .release_into(&mut self.exited);
                self.suspend(warp, Phase::Exited);
                Ok(())
            }
            Err(fault) => Err(fault),
        }
        .map_err(|fault| self.report(warp, fault, launch))?;
        self.open_barriers();
        if self.ready.is_empty() && !self.is_finished() {
            let message = "every thread of the team waits at a barrier that cannot complete".into();
            return Err(Report {
                kind: Kind::Deadlock,
                message,
                places: self.whereabouts(launch),
            });
        }
        Ok(false)
    }

    fn suspend(&mut self, warp: usize, phase: Phase) {
        self.members[warp].phase = phase;
        self.ready.retain(|&other| other != warp);
    }

    fn arrive(
        &mut self,
        warp: usize,
        arrival: Arrival,
        launch: &mut Common,
        world: &World,
    ) -> Result<(), Fault> {
        if arrival.id as usize >= BARRIERS {
            let message = format!(
                "barrier {} does not exist; a team has {BARRIERS}",
                arrival.id
            );
            return Err(Fault::new(Kind::Invalid, message));
        }
        launch.counters.barriers += 1;
        let state = &mut self.members[warp].state;
        let barrier = self.barriers.entry(arrival.id).or_insert_with(|| Barrier {
            first: Arrival {
                votes: Default::default(),
                ..arrival
            },
            first_warp: warp,
            first_pc: state.pc,
            arrived: 0,
            view: View::new(self.exited.team),
        });
        let expected = |arrival: &Arrival| arrival.warps.unwrap_or(self.live);
        let mismatch = if barrier.diverges(&arrival, state.pc) && !world.options.no_checks {
            Some(
                "the threads of a team must all reach an aligned barrier by the same instruction"
                    .into(),
            )
        } else {
            let (these, those) = (expected(&arrival), expected(&barrier.first));
            (these != those)
                .then(|| format!("one barrier waits for both {these} and {those} warps"))
        };
        if let Some(message) = mismatch {
            let thread = barrier.first_warp * launch.kernel.warp_size();
            let frames = launch.kernel.locate(barrier.first_pc);
            let fault = Fault::new(Kind::DivergentBarrier, message);
            return Err(fault.with_note(format!("the warp of thread {thread} arrived"), frames));
        }
        barrier.arrived += 1;
        barrier.first.votes.yes += arrival.votes.yes;
        barrier.first.votes.no += arrival.votes.no;
        state.actor.meet();
        if arrival.unfenced {
            state.actor.send_into(&mut barrier.view);
        } else {
            state.actor.release_into(&mut barrier.view);
        }
        if !arrival.passes {
            self.suspend(warp, Phase::AtBarrier(arrival.id));
        }
        Ok(())
    }

    fn open_barriers(&mut self) {
        for (id, mut barrier) in self
            .barriers
            .extract_if(.., |_, b| b.is_complete(self.live))
        {
            if barrier.first.warps.is_none() {
                barrier.view.join(&self.exited);
            }
            for (warp, member) in self.members.iter_mut().enumerate() {
                if member.phase == Phase::AtBarrier(id) {
                    member.phase = Phase::Ready;
                    if barrier.first.unfenced {
                        member.state.actor.receive_from_team(&barrier.view);
                    } else {
                        member.state.actor.view.join(&barrier.view);
                    }
                    member.state.votes = barrier.first.votes;
                    self.ready.push(warp);
                }
            }
        }
    }

    pub fn is_polling(&self) -> bool {
        let states = self.ready.iter().map(|&warp| &self.members[warp].state);
        states
            .into_iter()
            .all(|state| state.polls.are_recent(state.instructions))
    }

    fn fingerprint(&self, warp: usize) -> Option<u64> {
        let Member { code, state, .. } = &self.members[warp];
        let mut hasher = DefaultHasher::new();
        state.stacks.hash(&mut hasher);
        code.hash_state(&mut hasher).then(|| hasher.finish())
    }

    /// Runs each ready warp on, and returns whether all came back to the state they were in, with
    /// memory as it was. The world must have a trace.
    pub fn is_cycling(
        &mut self,
        others: Others,
        launch: &mut Common,
        world: &mut World,
    ) -> Result<bool, Report> {
        let last_event = world.progress.last_event;
        'warps: for warp in self.ready.clone() {
            let (pc, fingerprint) = (self.members[warp].state.pc, self.fingerprint(warp));
            let mut hashes = 0;
            for _ in 0..PROBE_STEPS {
                let barriers = launch.counters.barriers;
                self.run(warp, 1, others, launch, world)?;
                let trace = world.trace.as_ref().expect("a probe is traced");
                if world.progress.last_event != last_event
                    || launch.counters.barriers != barriers
                    || self.members[warp].phase != Phase::Ready
                    || trace.is_entangled
                    || trace.is_full()
                {
                    break;
                }
                if self.members[warp].state.pc == pc && trace.is_restored() {
                    if fingerprint.is_some() && self.fingerprint(warp) == fingerprint {
                        continue 'warps;
                    }
                    hashes += 1;
                    if hashes == PROBE_HASHES {
                        break;
                    }
                }
            }
            return Ok(false);
        }
        Ok(true)
    }
}
