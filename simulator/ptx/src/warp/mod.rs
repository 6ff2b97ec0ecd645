//! Executes one instruction for the lanes of a warp that are together.

mod calls;
mod collective;
mod memory;
mod paths;
mod registers;
mod services;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use lanework_machine::{Context, Fault, Kind, Lanes, Position, Step, Warp};

pub use self::calls::CALL_BYTES;
use self::paths::{Paths, Wait};
use self::registers::{Frame, Registers};
use crate::code::{Action, Control, Fetch, Instruction, Micro, Row, Source, Target, WARP_SIZE};
use crate::kernel::Bound;

/// Under `--split-warps`, one instruction in this many splits its lanes.
const SPLIT_ODDS: u32 = 48;
/// The same for `activemask`, where a split matters most.
const ACTIVE_MASK_SPLIT_ODDS: u32 = 2;

pub struct PtxWarp {
    kernel: Arc<Bound>,
    state: State,
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    AtBarrier,
}

struct State {
    phase: Phase,
    paths: Paths,
    registers: Registers,
    /// The end of each lane's stack, as an offset.
    stack_tops: Row,
    /// For each lane that waits at a collective instruction, the lanes that it named.
    members: Row,
}

impl PtxWarp {
    pub fn new(kernel: Arc<Bound>, lanes: Lanes) -> Self {
        let state = State {
            phase: Phase::Starting,
            paths: Paths::new(lanes, kernel.program.functions[kernel.function].entry),
            registers: Registers::new(),
            stack_tops: [0; WARP_SIZE],
            members: [0; WARP_SIZE],
        };
        Self { kernel, state }
    }
}

impl Warp for PtxWarp {
    fn step(&mut self, cx: &mut Context) -> Result<Step, Fault> {
        self.state.step(&self.kernel, cx)
    }

    fn hash_state(&self, mut hasher: &mut dyn Hasher) -> bool {
        let State {
            paths,
            registers,
            stack_tops,
            ..
        } = &self.state;
        (&paths.all, stack_tops).hash(&mut hasher);
        registers.hash(hasher);
        // With another part to run, the current one's loop proves nothing.
        paths.runnable().count() == 1
    }

    fn positions(&self) -> Vec<Position> {
        let position = |path: &paths::Path| {
            let waiting = match path.wait {
                Wait::None => None,
                Wait::Collective => Some("for other lanes of the warp"),
                Wait::Barrier => Some("at a barrier"),
            };
            Position {
                lanes: path.lanes,
                pc: path.pc,
                waiting,
            }
        };
        self.state.paths.all.iter().map(position).collect()
    }

    fn callers(&self, lane: usize) -> Vec<u32> {
        let path = self
            .state
            .paths
            .all
            .iter()
            .find(|path| path.lanes.contains(lane));
        path.map_or_else(Vec::new, |path| path.calls.iter().rev().copied().collect())
    }
}

/// The row of a source that decides `what`, and so must be defined in `lanes`.
#[inline]
fn deciding<'a>(
    frame: &'a Frame,
    source: Source,
    lanes: Lanes,
    what: &str,
    cx: &Context,
) -> Result<&'a Row, Fault> {
    cx.require_defined(frame.undefined(source) & lanes, what)?;
    Ok(frame.row(source))
}

/// The lanes that agree with the first in `row`, and their value. They are taken from `lanes`.
fn take_alike(lanes: &mut Lanes, row: &Row) -> Option<(Lanes, u64)> {
    let value = row[lanes.first()?];
    let alike = lanes.filter(|lane| row[lane] == value);
    *lanes -= alike;
    Some((alike, value))
}

impl State {
    #[inline]
    fn step(&mut self, kernel: &Bound, cx: &mut Context) -> Result<Step, Fault> {
        let program = &*kernel.program;
        if self.phase != Phase::Running {
            self.wake(kernel, cx)?;
        }
        let pc = self.paths.current().pc;
        let instruction = &program.code[pc as usize];
        if paths::splits(cx) {
            let reads_mask = matches!(*instruction.steps, [Micro::Fetch(_, Fetch::ActiveMask)]);
            self.paths.split_at_random(
                if reads_mask {
                    ACTIVE_MASK_SPLIT_ODDS
                } else {
                    SPLIT_ODDS
                },
                cx,
            );
        }
        let (present, base) = (self.paths.current().lanes, self.paths.current().base);
        cx.begin(pc, present);

        let mut frame = self.registers.frame(&program.constants, base);
        let mut lanes = present;
        if let Some((predicate, wanted)) = instruction.guard {
            let row = deciding(&frame, predicate, present, "a branch", cx)?;
            let set = Lanes(row.iter().rev().fold(0, |set, &bit| set << 1 | bit & 1));
            lanes = if wanted { present & set } else { present - set };
        }
        if !lanes.is_empty() {
            for step in &instruction.steps {
                match *step {
                    Micro::Compute(ref computation) => frame.compute(computation, lanes),
                    Micro::Fetch(target, what) => fetch(
                        &mut frame,
                        target,
                        what,
                        lanes,
                        &self.stack_tops,
                        kernel,
                        cx,
                    ),
                }
            }
            match &instruction.action {
                Action::None => {}
                Action::Control(control) => {
                    if lanes != present {
                        self.paths
                            .split(self.paths.current, present - lanes)
                            .go_on();
                    }
                    self.control(control, kernel, cx)?;
                    return self.reschedule(kernel, cx);
                }
                _ => self.act(instruction, lanes, kernel, cx)?,
            }
        }

        self.paths.current().go_on();
        let sleeps = matches!(instruction.action, Action::Sleep);
        if self.paths.all.len() > 1 {
            let gave_way = self.paths.tick(sleeps || cx.is_polling());
            let may_meet = program.code[pc as usize + 1].is_join;
            if gave_way || may_meet || paths::splits(cx) && cx.random().u32(..8) == 0 {
                self.paths.choose(&program.ranks, cx);
            }
        }
        Ok(if sleeps { Step::Yield } else { Step::Next })
    }

    #[inline(never)]
    fn wake(&mut self, kernel: &Bound, cx: &mut Context) -> Result<(), Fault> {
        match std::mem::replace(&mut self.phase, Phase::Running) {
            Phase::Starting => {
                let function = &kernel.program.functions[kernel.function];
                cx.point_at(function.entry, self.paths.live);
                self.registers.open(0, function.registers, self.paths.live);
                self.open_stack_frame(function, 0, self.paths.live, kernel, cx)
            }
            _ => {
                self.leave_barrier(kernel, cx);
                Ok(())
            }
        }
    }

    /// Does an action after which the lanes go on to the next instruction.
    #[inline(never)]
    fn act(
        &mut self,
        instruction: &Instruction,
        lanes: Lanes,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let mut frame = self
            .registers
            .frame(&kernel.program.constants, self.paths.current().base);
        match instruction.action {
            Action::Load(ref pieces) => memory::load(pieces, &mut frame, lanes, cx)?,
            Action::Store(ref pieces) => memory::store(pieces, &frame, lanes, cx)?,
            Action::Atomic(ref atomic) => memory::atomic(atomic, &mut frame, lanes, cx)?,
            Action::Fence {
                scope,
                acquires,
                releases,
            } => {
                cx.meet();
                if acquires {
                    cx.acquire(scope);
                }
                if releases {
                    cx.release(scope);
                }
            }
            Action::Alloca {
                target,
                size,
                align,
            } => {
                let sizes = *deciding(&frame, size, lanes, "the size of an alloca", cx)?;
                let starts = self.stack_tops.map(|top| top.next_multiple_of(align));
                frame.fill(target, lanes, |lane| cx.stack_window(lane) | starts[lane]);
                self.move_stack_tops(lanes, |lane| starts[lane].saturating_add(sizes[lane]), cx)?;
            }
            Action::RestoreStack(saved) => {
                let saved = *deciding(&frame, saved, lanes, "an address", cx)?;
                self.move_stack_tops(lanes, |lane| u64::from(saved[lane] as u32), cx)?;
            }
            Action::Trap => {
                return Err(Fault::new(Kind::Trap, "the kernel aborted")
                    .in_lane(lanes.first().unwrap_or(0)));
            }
            Action::Unsupported(ref message) => return Err(Fault::new(Kind::Unsupported, message)),
            Action::None | Action::Sleep | Action::Control(_) => {}
        }
        Ok(())
    }

    /// Moves, or stops, all lanes of the current part.
    fn control(
        &mut self,
        control: &Control,
        kernel: &Bound,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let (lanes, base) = (self.paths.current().lanes, self.paths.current().base);
        let frame = self.registers.frame(&kernel.program.constants, base);
        match control {
            Control::Branch(target) => self.paths.current().go(*target),
            Control::Switch(index, targets) => {
                let (indices, mut rest) = (deciding(&frame, *index, lanes, "a branch", cx)?, lanes);
                while let Some((alike, index)) = take_alike(&mut rest, indices) {
                    let beyond =
                        || Fault::new(Kind::Invalid, format!("a jump table has no entry {index}"));
                    let target = targets.get(index as usize).ok_or_else(beyond)?;
                    self.paths.split(self.paths.current, alike).go(*target);
                }
            }
            Control::Call(call) => self.call(call, kernel, cx)?,
            Control::Return if !self.paths.current().calls.is_empty() => {
                self.return_to_caller(kernel, cx)?
            }
            Control::Return | Control::Exit => {
                self.paths.exit_current();
                self.complete_collectives(kernel, cx)?;
                return Ok(());
            }
            Control::Barrier(_) => self.paths.current().wait = Wait::Barrier,
            Control::Collective(collective) => self.join_collective(collective, kernel, cx)?,
        }
        if self.paths.all.len() > 1 {
            self.paths.tick(false);
        }
        Ok(())
    }

    #[inline]
    fn reschedule(&mut self, kernel: &Bound, cx: &mut Context) -> Result<Step, Fault> {
        match &self.paths.all[..] {
            [] => Ok(Step::Exit),
            [only] if only.wait == Wait::None => Ok(Step::Next),
            _ => match self.paths.choose(&kernel.program.ranks, cx) {
                true => Ok(Step::Next),
                false => self.arrive_at_barrier(kernel, cx).map(Step::Barrier),
            },
        }
    }
}

fn fetch(
    frame: &mut Frame,
    target: Target,
    what: Fetch,
    lanes: Lanes,
    stack_tops: &Row,
    kernel: &Bound,
    cx: &mut Context,
) {
    let place = *cx.place();
    let uniform = match what {
        Fetch::Thread(0) if place.team_shape[1..] == [1, 1] => {
            return frame.fill(target, lanes, |lane| (place.first_thread + lane) as u64);
        }
        Fetch::Thread(axis) => {
            return frame.fill(target, lanes, |lane| place.thread(lane)[axis].into());
        }
        Fetch::Lane => return frame.fill(target, lanes, |lane| lane as u64),
        Fetch::LaneMask {
            below,
            equal,
            above,
        } => {
            let part = |wanted: bool, bits: u64| if wanted { bits } else { 0 };
            let mask = |lane: usize| {
                part(below, (1 << lane) - 1) | part(equal, 1 << lane) | part(above, !1 << lane)
            };
            return frame.fill(target, lanes, mask);
        }
        Fetch::StackWindow => return frame.fill(target, lanes, |lane| cx.stack_window(lane)),
        Fetch::StackTop => {
            return frame.fill(target, lanes, |lane| {
                cx.stack_window(lane) | stack_tops[lane]
            });
        }
        Fetch::TeamShape(axis) => place.team_shape[axis].into(),
        Fetch::Team(axis) => place.team[axis].into(),
        Fetch::Grid(axis) => place.grid[axis].into(),
        Fetch::Launch => place.launch.into(),
        Fetch::Warp => place.warp as u64,
        Fetch::ActiveMask => lanes.0,
        Fetch::Clock(shift) => cx.clock() >> shift,
        Fetch::DynamicSharedSize => kernel.dynamic_shared_bytes.into(),
        Fetch::Shared(variable) => kernel.shared_offsets[variable],
        Fetch::Argument { offset, size } => kernel.arguments[offset..offset + size]
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)),
        Fetch::ArgumentsAddress => kernel.arguments_address,
    };
    frame.fill(target, lanes, |_| uniform);
}
