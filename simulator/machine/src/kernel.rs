//! What an interpreter provides.

use std::hash::Hasher;
use std::sync::Arc;

use crate::{Arrival, Context, Fault, Frame, Lanes, Layout, Resources, Variable};

pub const MAX_TEAM_THREADS: u32 = 1024;

/// A kernel with the arguments of one launch.
///
/// A `pc` is any number by which the interpreter identifies an instruction.
pub trait Kernel: Send + Sync {
    fn name(&self) -> &str;

    /// Lanes in a warp: 32 or 64.
    fn warp_size(&self) -> usize;

    /// Its first instruction.
    fn entry(&self) -> u32;

    /// The name and the first instruction of every function and kernel of its image.
    fn functions(&self) -> Vec<(&str, u32)>;

    /// The address of a global variable of its image.
    fn global(&self, name: &str) -> Option<u64>;

    /// Where the kernel finds the packet that launched it, on a GPU that has such packets.
    fn packet(&self) -> Option<u64> {
        None
    }

    /// Makes a warp that is about to run its first instruction.
    fn start_warp(&self, place: &WarpPlace) -> Box<dyn Warp>;

    /// Where an instruction came from, the innermost inlined function first.
    /// Only reports call this, so it may be slow.
    fn locate(&self, pc: u32) -> Vec<Frame>;

    /// The files and lines of many instructions, as [`Self::locate`] gives them for one.
    fn source_lines(&self, pcs: &[u32]) -> Vec<Vec<(String, u32)>>;

    fn resources(&self) -> Resources;

    /// The variable of `call` that holds a stack's byte at `offset`, if the image tells.
    fn stack_variable(&self, _call: Activation, _offset: u32) -> Option<Variable> {
        None
    }
}

/// A call in progress, with what it takes to find its variables. The pointers are stack offsets.
#[derive(Clone, Copy, Debug)]
pub struct Activation {
    pub pc: u32,
    pub stack_pointer: u32,
    pub frame_pointer: u32,
}

pub struct Launch {
    pub kernel: Arc<dyn Kernel>,
    /// Teams in each dimension.
    pub grid: [u32; 3],
    /// Threads of a team in each dimension.
    pub team_shape: [u32; 3],
    /// Each team's shared memory, static and dynamic together.
    pub shared: Layout,
    /// The most stack that a thread may use.
    pub stack_bytes: u32,
}

/// Where a warp sits in its launch.
#[derive(Clone, Copy, Debug)]
pub struct WarpPlace {
    /// A number that rises from each launch to the next.
    pub launch: u32,
    pub grid: [u32; 3],
    pub team_shape: [u32; 3],
    pub team: [u32; 3],
    /// The warp's number in its team.
    pub warp: usize,
    /// The number in the team of lane 0's thread.
    pub first_thread: usize,
    /// The lanes that hold a thread. A team's last warp may be partly empty.
    pub lanes: Lanes,
}

impl WarpPlace {
    /// The coordinates in the team of `lane`'s thread.
    pub fn thread(&self, lane: usize) -> [u32; 3] {
        coordinates((self.first_thread + lane) as u64, self.team_shape)
    }
}

pub(crate) fn coordinates(index: u64, shape: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = shape.map(u64::from);
    [index % x, index / x % y, index / x / y].map(|n| n as u32)
}

/// What a warp does after an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Next,
    /// It sleeps, so another warp should run.
    Yield,
    /// All its live lanes have reached a barrier. The next step comes after the barrier.
    Barrier(Arrival),
    /// All its lanes have finished.
    Exit,
}

/// Where some lanes of a warp are.
#[derive(Clone, Debug)]
pub struct Position {
    pub lanes: Lanes,
    pub pc: u32,
    /// What they wait for inside the warp, if anything, as in "at a shuffle".
    pub waiting: Option<&'static str>,
}

pub trait Warp: Send {
    /// Runs one instruction, calling [`Context::begin`] first.
    fn step(&mut self, cx: &mut Context) -> Result<Step, Fault>;

    /// Hashes all that decides what the warp does next, apart from memory: registers, masks and
    /// program counters. A warp whose state recurs while memory stands still spins for ever.
    /// Returns false if a recurrence would not prove that.
    fn hash_state(&self, hasher: &mut dyn Hasher) -> bool;

    /// Where the live lanes are, for a deadlock report. The default, none, stands for all lanes
    /// at the last instruction begun.
    fn positions(&self) -> Vec<Position> {
        Vec::new()
    }

    /// The calls that `lane` is inside, innermost first.
    fn callers(&self, _lane: usize) -> Vec<u32> {
        Vec::new()
    }
}
