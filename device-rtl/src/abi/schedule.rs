//! The compiler's codes for loop schedules.

use bitflags::bitflags;

bitflags! {
    /// Bits that may accompany a schedule's code. A static schedule is always monotonic.
    struct Modifiers: i32 {
        const MONOTONIC = 1 << 29;
        const NONMONOTONIC = 1 << 30;
    }
}

const STATIC: i32 = 34;
const DISTRIBUTE: i32 = 92;

/// Returns the chunk size of a static schedule, or `None` if it asks for one block each.
pub fn static_chunk<T>(schedule: i32, chunk: T) -> Option<T> {
    match schedule & !Modifiers::all().bits() {
        STATIC | DISTRIBUTE => None,
        // 33 static, 45 simd:static and 91 distribute.
        _ => Some(chunk),
    }
}
