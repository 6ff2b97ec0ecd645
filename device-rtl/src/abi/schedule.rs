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
const DISTRIBUTE: i32 = 92;

/// Added to a code by the `ordered` clause.
const ORDERED: i32 = 32;

/// Returns the chunk size of a static schedule, or `None` if it asks for one block each.
pub fn static_chunk<T>(schedule: i32, chunk: T) -> Option<T> {
    match schedule & !Modifiers::all().bits() {
        STATIC | DISTRIBUTE => None,
        // 33 static, 45 simd:static and 91 distribute.
        _ => Some(chunk),
    }
}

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

/// One loop of a doacross nest. clang counts each from 0 by 1.
#[repr(C)]
pub struct Dimension {
    lower: i64,
    pub count: i64,
    stride: i64,
}
