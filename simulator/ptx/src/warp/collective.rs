//! Instructions at which the lanes of a warp wait for each other.

use lanework_machine::undefined::{self, Word};
use lanework_machine::{Arrival, Context, Fault, Kind, Lanes, Votes};

use super::memory::combine;
use super::paths::{Path, Wait};
use super::{Phase, State, deciding};
use crate::Program;
use crate::alu::Mode;
use crate::code::{
    Action, Barrier, Collective, CollectiveKind, Control, Shuffle, Tally, WARP_SIZE,
};
use crate::kernel::Bound;

fn collective_at<'a>(program: &'a Program, path: &Path) -> Option<&'a Collective> {
    match &program.code[path.pc as usize].action {
        Action::Control(Control::Collective(collective)) if path.wait == Wait::Collective => {
            Some(collective)
        }
        _ => None,
    }
}

fn barrier_at<'a>(program: &'a Program, path: &Path) -> Option<&'a Barrier> {
    match &program.code[path.pc as usize].action {
        Action::Control(Control::Barrier(barrier)) if path.wait == Wait::Barrier => Some(barrier),
        _ => None,
    }
}

/// The lane that `lane` reads, if that is in range. `c` packs the clamp and the segment mask.
fn shuffle_source(mode: Shuffle, lane: usize, b: u64, c: u64) -> Option<usize> {
    let (lane, b, clamp, segment) = (
        lane as i32,
        b as i32 & 31,
        c as i32 & 31,
        (c >> 8) as i32 & 31,
    );
    let limit = lane & segment | clamp & !segment;
    let source = match mode {
        Shuffle::Up => return (lane - b >= limit).then_some((lane - b) as usize),
        Shuffle::Down => lane + b,
        Shuffle::Butterfly => lane ^ b,
        Shuffle::Index => lane & segment | b & !segment,
    };
    (source <= limit).then_some(source as usize)
}

/// The value and the predicate that `lane` gets from anything but a shuffle.
fn summary(
    kind: CollectiveKind,
    lane: usize,
    present: Lanes,
    values: &[Word; WARP_SIZE],
) -> [Word; 2] {
    let tainted = present.filter(|other| values[other].undefined != 0);
    let word = |bits: u64| Word {
        bits,
        undefined: undefined::all(tainted.0),
    };
    let alike = present.filter(|other| values[other].bits == values[lane].bits);
    let yes = present.filter(|other| values[other].bits != 0);
    let value = match kind {
        CollectiveKind::Sync | CollectiveKind::Shuffle(_) => Word::default(),
        CollectiveKind::All => word((yes == present).into()),
        CollectiveKind::Any => word((!yes.is_empty()).into()),
        CollectiveKind::Uniform => word((alike == present).into()),
        CollectiveKind::Ballot => Word {
            bits: yes.0,
            undefined: tainted.0,
        },
        CollectiveKind::MatchAny => word(alike.0),
        CollectiveKind::MatchAll => word(if alike == present { present.0 } else { 0 }),
        CollectiveKind::Reduce(operator, ty) => {
            let all = present.into_iter().map(|other| values[other]);
            all.reduce(|a, b| combine(operator, Mode::of(ty), a, b))
                .unwrap_or_default()
        }
    };
    [value, word((alike == present).into())]
}

impl State {
    pub(super) fn join_collective(
        &mut self,
        collective: &Collective,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let path = self.paths.current();
        let frame = self.registers.frame(&kernel.program.constants, path.base);
        let masks = deciding(
            &frame,
            collective.members,
            path.lanes,
            "a mask of lanes",
            cx,
        )?;
        for lane in path.lanes {
            self.members[lane] = masks[lane];
            if !Lanes(masks[lane]).contains(lane) {
                let message = format!("lane {lane} is not in its own mask, {:#010x}", masks[lane]);
                return Err(Fault::new(Kind::MissingLane, message).in_lane(lane));
            }
        }
        if collective.kind != CollectiveKind::Sync {
            cx.count_shuffle();
        }
        path.wait = Wait::Collective;
        self.complete_collectives(kernel, cx)
    }

    /// The lanes that wait with the same kind of instruction and the same mask as `lane`.
    fn partners(&self, program: &Program, lane: usize) -> Lanes {
        let waiting = || {
            self.paths
                .all
                .iter()
                .filter_map(|path| Some((path.lanes, collective_at(program, path)?.kind)))
        };
        let own = waiting()
            .find(|(lanes, _)| lanes.contains(lane))
            .map(|(_, kind)| kind);
        let alike = waiting()
            .filter(|&(_, kind)| Some(kind) == own)
            .fold(Lanes::NONE, |all, (lanes, _)| all | lanes);
        alike.filter(|other| self.members[other] == self.members[lane])
    }

    /// Runs each collective instruction whose lanes have all arrived or exited.
    pub(super) fn complete_collectives(
        &mut self,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let waiting = self
            .paths
            .all
            .iter()
            .filter(|path| path.wait == Wait::Collective);
        let mut unseen = waiting.fold(Lanes::NONE, |all, path| all | path.lanes);
        while let Some(lane) = unseen.first() {
            let present = self.partners(&kernel.program, lane);
            unseen -= present;
            if present == Lanes(self.members[lane]) & self.paths.live {
                cx.meet();
                self.exchange(&kernel.program, present, cx);
            }
        }
        Ok(())
    }

    fn exchange(&mut self, program: &Program, present: Lanes, cx: &mut Context) {
        let mut values = [Word::default(); WARP_SIZE];
        for path in &self.paths.all {
            let Some(collective) = collective_at(program, path) else {
                continue;
            };
            let frame = self.registers.frame(&program.constants, path.base);
            (path.lanes & present)
                .into_iter()
                .for_each(|lane| values[lane] = frame.word(collective.sources[0], lane));
        }
        for index in 0..self.paths.all.len() {
            let path = &self.paths.all[index];
            let lanes = path.lanes & present;
            let Some(collective) = collective_at(program, path).filter(|_| !lanes.is_empty())
            else {
                continue;
            };
            let mut frame = self.registers.frame(&program.constants, path.base);
            let mut shared = None;
            for lane in lanes {
                let results = match collective.kind {
                    CollectiveKind::Sync => break,
                    CollectiveKind::Shuffle(mode) => {
                        let [_, b, c] = collective.sources.map(|source| frame.word(source, lane));
                        let source = shuffle_source(mode, lane, b.bits, c.bits);
                        let mut value = values[source.unwrap_or(lane)];
                        if !present.contains(source.unwrap_or(lane)) {
                            cx.note_undefined(lane, "a shuffle that read a missing lane");
                            value = Word {
                                bits: cx.random().u64(..),
                                undefined: u64::MAX,
                            };
                        }
                        value.undefined |= undefined::all(b.undefined | c.undefined);
                        [value, Word::defined(source.is_some().into())]
                    }
                    CollectiveKind::MatchAny => summary(collective.kind, lane, present, &values),
                    kind => *shared.get_or_insert_with(|| summary(kind, lane, present, &values)),
                };
                collective
                    .targets
                    .into_iter()
                    .zip(results)
                    .for_each(|(target, word)| frame.set(target, lane, word));
            }
            self.paths.split(index, lanes).go_on();
        }
    }

    /// Says why the lanes at a collective instruction can never go on.
    fn missing_lanes(&self, stuck: &Path, program: &Program, cx: &mut Context) -> Fault {
        let lane = stuck.lanes.first().unwrap_or(0);
        let mask = self.members[lane];
        let missing = (Lanes(mask) & self.paths.live) - self.partners(program, lane);
        cx.point_at(stuck.pc, stuck.lanes);
        let message = format!(
            "deadlock in a warp: the mask {mask:#010x} names the lanes {:#010x}, which never arrive with it",
            missing.0
        );
        let elsewhere = self
            .paths
            .all
            .iter()
            .filter(|path| !(path.lanes & missing).is_empty());
        elsewhere.fold(Fault::new(Kind::MissingLane, message), |fault, path| {
            fault.with_note(
                format!("the lanes {:#010x} wait", (path.lanes & missing).0),
                vec![program.locate(path.pc)],
            )
        })
    }

    /// With no part able to run, the whole warp must be at one barrier.
    pub(super) fn arrive_at_barrier(
        &mut self,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<Arrival, Fault> {
        let program = &*kernel.program;
        if let Some(stuck) = self
            .paths
            .all
            .iter()
            .find(|path| path.wait == Wait::Collective)
        {
            return Err(self.missing_lanes(stuck, program, cx));
        }
        let mut first = None;
        let mut votes = Votes::default();
        for path in &self.paths.all {
            let barrier = barrier_at(program, path).expect("every part waits");
            let frame = self.registers.frame(&program.constants, path.base);
            cx.point_at(path.pc, path.lanes);
            let ids = deciding(&frame, barrier.id, path.lanes, "a barrier", cx)?;
            let counts = barrier
                .threads
                .map(|count| deciding(&frame, count, path.lanes, "a barrier", cx))
                .transpose()?;
            for lane in path.lanes {
                let named = (ids[lane], counts.map(|counts| counts[lane]), barrier.passes);
                let &mut (pc, aligned, expected) =
                    first.get_or_insert((path.pc, barrier.aligned, named));
                if pc != path.pc && (aligned || barrier.aligned) && !cx.options().no_checks {
                    let message = "the lanes of a warp must all reach an aligned barrier by the same instruction";
                    let fault = Fault::new(Kind::DivergentBarrier, message);
                    return Err(fault.with_note("other lanes arrived", vec![program.locate(pc)]));
                }
                if named != expected {
                    let message = "the lanes of one warp wait at different barriers, and a barrier counts whole warps";
                    return Err(Fault::new(Kind::Deadlock, message));
                }
            }
            if let Some((_, _, vote)) = barrier.tally {
                let row = deciding(&frame, vote, path.lanes, "a barrier's result", cx)?;
                let yes = path.lanes.filter(|lane| row[lane] != 0);
                votes.yes += yes.len() as u32;
                votes.no += (path.lanes - yes).len() as u32;
            }
        }
        let (_, aligned, (id, threads, passes)) = first.expect("the warp has live lanes");
        if let Some(count) =
            threads.filter(|&count| count == 0 || !count.is_multiple_of(WARP_SIZE as u64))
        {
            let message = format!(
                "a barrier for {count} threads; the count must be a multiple of {WARP_SIZE}"
            );
            return Err(Fault::new(Kind::Invalid, message));
        }
        self.phase = Phase::AtBarrier;
        let warps = threads.map(|count| (count / WARP_SIZE as u64) as u32);
        Ok(Arrival {
            id: id as u32,
            warps,
            aligned,
            passes,
            votes,
            unfenced: false,
        })
    }

    pub(super) fn leave_barrier(&mut self, kernel: &Bound, cx: &mut Context) {
        let (program, Votes { yes, no }) = (&*kernel.program, cx.votes());
        for path in &mut self.paths.all {
            if let Some((tally, target, _)) =
                barrier_at(program, path).and_then(|barrier| barrier.tally)
            {
                let result = match tally {
                    Tally::Count => yes.into(),
                    Tally::All => (no == 0).into(),
                    Tally::Any => (yes != 0).into(),
                };
                self.registers.frame(&program.constants, path.base).fill(
                    target,
                    path.lanes,
                    |_| result,
                );
            }
            path.go_on();
        }
        self.paths.choose(&program.ranks, cx);
    }
}
