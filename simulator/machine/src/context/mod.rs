//! The machine as one warp sees it during a step.

mod access;
mod races;
mod resolve;
mod run;
mod scalar_cache;

use std::cell::RefCell;

pub use access::{Access, Space};
pub use run::Run;
pub(crate) use scalar_cache::ScalarLines;

use crate::findings::Findings;
use crate::launch::Common;
use crate::memory::{Bytes, Region, STACK_WINDOW};
use crate::order::Actor;
use crate::progress::{Polls, Progress};
use crate::trace::Trace;
use crate::{
    Activation, Debugger, Fault, Kind, Lanes, Memory, Options, Scope, Suppression, Votes, WarpPlace,
};

/// What all warps of the machine share.
pub(crate) struct World {
    pub options: Options,
    pub debugger: Option<&'static dyn Debugger>,
    pub memory: Memory,
    pub random: fastrand::Rng,
    pub progress: Progress,
    pub findings: Findings,
    /// Present during a search for recurring states.
    pub trace: Option<Trace>,
    /// The teams still to start before the next [`Sweep`](crate::order::Sweep).
    pub teams_until_sweep: usize,
}

/// Where a lane last got undefined bits from.
#[derive(Clone, Copy)]
enum Origin {
    /// A generic address.
    Memory(u64),
    /// An offset in the lane's stack.
    Stack(u32, Activation),
    Other(&'static str),
}

#[derive(Default, Hash)]
pub(crate) struct Stack {
    /// Grows as it is touched, so an unused stack costs nothing.
    bytes: Bytes,
    /// The end of the innermost frame, if the interpreter keeps track.
    top: Option<u32>,
}

/// The part of a warp that does not depend on the instruction set.
pub(crate) struct WarpState {
    pub place: WarpPlace,
    pub actor: Actor,
    pub stacks: Vec<Stack>,
    pub pc: u32,
    pub active: Lanes,
    pub instructions: u64,
    pub polls: Polls,
    pub votes: Votes,
    /// The breakpoints that lanes have just reached.
    pub hits: Vec<(u32, Lanes)>,
    /// The faults that it has just gone on from, to be printed.
    pub faults: RefCell<Vec<Fault>>,
    /// For each lane, with the instruction. Empty until there is one.
    origins: Vec<Option<(Origin, u32)>>,
}

impl WarpState {
    pub fn new(place: WarpPlace, team_serial: u32, warp_size: usize) -> Self {
        Self {
            place,
            actor: Actor::new(team_serial, place.warp),
            stacks: (0..warp_size).map(|_| Stack::default()).collect(),
            pc: 0,
            active: place.lanes,
            instructions: 0,
            polls: Polls::default(),
            votes: Votes::default(),
            hits: Vec::new(),
            faults: RefCell::default(),
            origins: Vec::new(),
        }
    }

    #[inline]
    pub fn has_news(&mut self) -> bool {
        !(self.hits.is_empty() && self.faults.get_mut().is_empty())
    }
}

/// In a stack's generic address: the owner's thread, whether that stands for its whole warp,
/// and the low bits of its team's serial number.
const OWNER_THREAD_SHIFT: u32 = 32;
const OWNER_IS_WARP: u64 = 1 << 42;
const OWNER_TEAM_SHIFT: u32 = 43;
const OWNER_TEAMS: u64 = 1 << 17;

pub struct Context<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) launch: &'a mut Common,
    pub(crate) shared: &'a mut Region,
    pub(crate) warp: &'a mut WarpState,
    pub(crate) polling: bool,
}

impl Context<'_> {
    /// Starts an instruction: counts it, and makes it the place of any access or fault.
    #[inline]
    pub fn begin(&mut self, pc: u32, active: Lanes) {
        (self.warp.pc, self.warp.active) = (pc, active);
        self.warp.instructions += 1;
        self.world.progress.now += 1;
        self.launch.counters.active_lanes += active.len() as u64;
    }

    /// Makes another instruction the place of a fault or an arrival, without counting it.
    pub fn point_at(&mut self, pc: u32, active: Lanes) {
        (self.warp.pc, self.warp.active) = (pc, active);
    }

    /// Tells that this step has taken `lanes` to `pc` by a call, or by a jump that may be one.
    #[inline]
    pub fn enter(&mut self, pc: u32, lanes: Lanes) {
        if self.launch.breakpoints.contains(&pc) && !lanes.is_empty() {
            self.warp.hits.push((pc, lanes));
        }
    }

    /// Whether the machine may be spinning: memory has long stood still, or a search for recurring
    /// states is on.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.world.progress.is_quiet() || self.world.trace.is_some()
    }

    /// Orders the accesses of the warp's lanes so far before their later ones. Atomic accesses and
    /// barriers do this by themselves.
    #[inline]
    pub fn meet(&mut self) {
        self.warp.actor.meet();
    }

    #[inline]
    pub fn count_shuffle(&mut self) {
        self.launch.counters.shuffles += 1;
    }

    #[inline]
    pub fn options(&self) -> &Options {
        &self.world.options
    }

    #[inline]
    pub fn place(&self) -> &WarpPlace {
        &self.warp.place
    }

    /// The seeded source of every choice.
    #[inline]
    pub fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.world.random
    }

    /// Global memory without the checks, for services such as `malloc`.
    pub fn memory(&mut self) -> &mut Memory {
        self.world.memory.selected = self.launch.device;
        &mut self.world.memory
    }

    /// The warp instructions that the device has run. A warp that watches the clock may be
    /// waiting for it, so this counts as progress.
    pub fn clock(&mut self) -> u64 {
        self.world.progress.made();
        self.world.progress.now
    }

    /// Whether this step read again, atomically, a word that the warp has just read.
    #[inline]
    pub fn is_polling(&self) -> bool {
        self.polling
    }

    /// The tally of the last barrier that the warp waited at.
    pub fn votes(&self) -> Votes {
        self.warp.votes
    }

    /// Orders the warp's earlier accesses before its later atomic writes, for readers in `scope`.
    #[inline]
    pub fn release(&mut self, scope: Scope) {
        self.warp.actor.release(scope);
    }

    /// Orders the warp's later accesses after what its atomic reads saw released in `scope`.
    #[inline]
    pub fn acquire(&mut self, scope: Scope) {
        self.warp.actor.acquire(scope);
    }

    /// The generic address of offset 0 in `lane`'s stack. Its low half is zero.
    ///
    /// Hardware gives all threads the same window, so that a pointer into another thread's stack
    /// silently reads one's own. Here the window names its owner, and such a use is reported.
    #[inline]
    pub fn stack_window(&self, lane: usize) -> u64 {
        let team = u64::from(self.warp.actor.view.team) % OWNER_TEAMS;
        let thread = (self.warp.place.first_thread + lane) as u64;
        STACK_WINDOW | team << OWNER_TEAM_SHIFT | thread << OWNER_THREAD_SHIFT
    }

    /// A stack window for all lanes, where the instruction set keeps it in a scalar register.
    /// Each lane reaches its own stack through it, and only other warps' use is reported.
    #[inline]
    pub fn warp_stack_window(&self) -> u64 {
        self.stack_window(0) | OWNER_IS_WARP
    }

    /// Moves the end of `lane`'s stack, which grows upward. Bytes past it become out of bounds,
    /// and are undefined when next used. Without this call the whole stack is in bounds.
    #[inline]
    pub fn set_stack_top(&mut self, lane: usize, top: u64) -> Result<(), Fault> {
        let limit = self.launch.stack_bytes;
        if top > limit.into() {
            let message = format!(
                "the thread needs {top} bytes of stack and has {limit} (see LIBOMPTARGET_STACK_SIZE)"
            );
            return Err(Fault::new(Kind::StackOverflow, message).in_lane(lane));
        }
        self.warp.stacks[lane].top = Some(top as u32);
        self.forget_stack_above(lane, top);
        Ok(())
    }

    /// Makes `lane`'s stack undefined from `offset` up, as when a frame is popped.
    #[inline]
    pub fn forget_stack_above(&mut self, lane: usize, offset: u64) {
        let bytes = &mut self.warp.stacks[lane].bytes;
        bytes.data.truncate(offset as usize);
        bytes.undefined.truncate(offset as usize);
    }

    /// Records that `lane` got undefined bits from something other than memory, as in
    /// "a shuffle from an inactive lane", for the report if they are used.
    pub fn note_undefined(&mut self, lane: usize, source: &'static str) {
        self.note_origin(lane, Origin::Other(source));
    }

    /// Records that `lane` got undefined bits from the frame of `call` in its stack, where the
    /// interpreter keeps that.
    #[inline]
    pub fn note_undefined_on_stack(&mut self, lane: usize, offset: u32, call: Activation) {
        self.note_origin(lane, Origin::Stack(offset, call));
    }

    #[cold]
    fn note_origin(&mut self, lane: usize, origin: Origin) {
        self.warp.origins.resize(self.warp.stacks.len(), None);
        self.warp.origins[lane] = Some((origin, self.warp.pc));
    }

    /// Faults unless `undefined` is empty. Those are the lanes in which undefined bits decide
    /// `what`, as in "a branch" or "an address".
    #[inline]
    pub fn require_defined(&self, undefined: Lanes, what: &str) -> Result<(), Fault> {
        match undefined.first() {
            Some(lane) if !self.world.options.no_checks => {
                self.tolerate(None, || self.undefined_use(lane, what))
            }
            _ => Ok(()),
        }
    }

    /// Returns a fault that a run could go on from, unless the options say to go on.
    /// `other` is the second instruction of a race.
    #[cold]
    fn tolerate(&self, other: Option<u32>, fault: impl FnOnce() -> Fault) -> Result<(), Fault> {
        let (options, kernel, pc) = (&self.world.options, &*self.launch.kernel, self.warp.pc);
        if !self
            .world
            .findings
            .is_new(kernel, [pc, other.unwrap_or(u32::MAX)])
        {
            return Ok(());
        }
        let fault = fault();
        let covers = |suppression: &Suppression| {
            let notes = fault.0.notes.iter().flat_map(|(_, frames)| frames.clone());
            let mut frames = kernel.locate(pc).into_iter().chain(notes);
            frames.any(|frame| suppression.covers(fault.kind(), &frame))
        };
        match options.suppress.iter().any(covers) {
            true => {}
            false if options.keep_going => self.warp.faults.borrow_mut().push(fault),
            false => return Err(fault),
        }
        Ok(())
    }

    #[cold]
    fn undefined_use(&self, lane: usize, what: &str) -> Fault {
        let message = format!("a value that was never written decides {what}");
        let fault = Fault::new(Kind::Uninitialised, message).in_lane(lane);
        let Some(&Some((origin, pc))) = self.warp.origins.get(lane) else {
            return fault;
        };
        let source = match origin {
            Origin::Memory(address) => self.describe(address),
            Origin::Stack(offset, call) => {
                let stack = self.describe(self.stack_window(lane) | u64::from(offset));
                match self.launch.kernel.stack_variable(call, offset) {
                    Some(variable) => format!("{}, at {stack}", variable.describe(offset.into())),
                    None => stack,
                }
            }
            Origin::Other(source) => source.into(),
        };
        let note = format!("the thread last got such a value from {source}");
        fault.with_note(note, self.launch.kernel.locate(pc))
    }
}
