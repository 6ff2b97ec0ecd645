//! The compiler's codes for loop schedules.

use bitflags::bitflags;

bitflags! {
    /// Bits that may accompany a schedule's code. Every schedule here is monotonic.
    struct Modifiers: i32 {
        const MONOTONIC = 1 << 29;
        const NONMONOTONIC = 1 << 30;
    }
}

const STATIC: i32 = 34;
const DYNAMIC: i32 = 35;
const GUIDED: i32 = 36;
const RUNTIME: i32 = 37;

/// Added to a code by the `ordered` clause.
const ORDERED: i32 = 32;

/// How a static loop is divided. The plugin picks the last three where the user has not chosen.
#[derive(Clone, Copy)]
pub enum Static<T> {
    /// One even block for each thread or team.
    Blocks,
    /// Chunks of this size, dealt in turn.
    Chunks(T),
    /// A `distribute` loop and the `for` loop of its region are one loop over the whole grid.
    Grid,
    /// A `distribute` loop has no region, and its iterations are dealt to all threads of the grid.
    Spread,
    /// Each team gets one run of iterations, in whole rounds of its threads.
    Runs,
}

impl Static<()> {
    /// The compiler's codes for `Chunks`, in a `for` and in a `distribute` loop.
    pub const FOR_CHUNKS: i32 = 33;
    pub const DISTRIBUTE_CHUNKS: i32 = 91;
    /// Its code for `Blocks` in a `distribute` loop.
    pub const DISTRIBUTE_BLOCKS: i32 = 92;

    pub const GRID: i32 = 0x1000;
    pub const SPREAD: i32 = 0x1001;
    pub const RUNS: i32 = 0x1002;
}

impl<T> Static<T> {
    pub fn decode(schedule: i32, chunk: T) -> Self {
        match schedule & !Modifiers::all().bits() {
            STATIC | Static::DISTRIBUTE_BLOCKS => Self::Blocks,
            Static::GRID => Self::Grid,
            Static::SPREAD => Self::Spread,
            Static::RUNS => Self::Runs,
            // Also 45, for `simd:static`.
            _ => Self::Chunks(chunk),
        }
    }
}

/// What the plugin makes the last argument of flang's call for a loop, if its body is worth unrolling.
pub const UNROLLED: u8 = 2;

/// How the chunks of a loop are cut and handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Chunks of one size, drawn by whichever thread is free.
    Dynamic = 0,
    /// As `Dynamic`, after rounds that each split half of what is left among the threads.
    Guided,
    /// Chunks of one size, dealt to the threads in turn.
    Cyclic,
    /// One even block for each thread.
    Blocks,
}

/// The schedule of a loop that asks the runtime for each chunk.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// `None` for `schedule(runtime)`.
    pub kind: Option<Kind>,
    pub is_ordered: bool,
}

impl Schedule {
    pub fn decode(schedule: i32) -> Self {
        let code = schedule & !Modifiers::all().bits();
        let is_ordered = code > 2 * ORDERED;
        let kind = match if is_ordered { code - ORDERED } else { code } {
            STATIC => Some(Kind::Blocks),
            DYNAMIC => Some(Kind::Dynamic),
            GUIDED => Some(Kind::Guided),
            RUNTIME => None,
            // Static with a chunk size, and auto, for which the size is 1.
            _ => Some(Kind::Cyclic),
        };
        Self { kind, is_ordered }
    }
}

/// What the plugin knows of a loop, and passes to `__kmpc_dispatch_next` in place of the thread's
/// number. The runtime then need not read it from shared memory for each chunk.
#[derive(Clone, Copy)]
pub struct KnownSchedule {
    pub schedule: Schedule,
    pub has_chunks_of_one: bool,
}

impl KnownSchedule {
    /// No thread has so high a number.
    const KNOWN: i32 = 1 << 16;
    const CHUNKS_OF_ONE: i32 = 1 << 17;

    pub fn encode(schedule: i32, has_chunks_of_one: bool) -> i32 {
        schedule
            | Self::KNOWN
            | if has_chunks_of_one {
                Self::CHUNKS_OF_ONE
            } else {
                0
            }
    }

    pub fn decode(word: i32) -> Option<Self> {
        let schedule = Schedule::decode(word & !(Self::KNOWN | Self::CHUNKS_OF_ONE));
        let has_chunks = !matches!(schedule.kind, None | Some(Kind::Blocks));
        (word & Self::KNOWN != 0).then_some(Self {
            schedule,
            has_chunks_of_one: has_chunks && word & Self::CHUNKS_OF_ONE != 0,
        })
    }
}

/// One loop of a doacross nest. clang counts each from 0 by 1.
#[repr(C)]
pub struct Dimension {
    lower: i64,
    pub count: i64,
    stride: i64,
}
