//! The wall clock.

use crate::arch::host::device;
use crate::arch::{Gpu, Hardware};

/// A thread can be held up between two readings, so the least of several steps counts.
const SAMPLES: u32 = 8;

pub fn seconds() -> f64 {
    Hardware::clock() as f64 / device().clock_frequency as f64
}

/// Returns the time between two successive values of `seconds`.
pub fn step() -> f64 {
    if Hardware::CLOCK_COUNTS_BY_ONE {
        return 1.0 / device().clock_frequency as f64;
    }
    // NVIDIA's clock counts nanoseconds but jumps by 32 or by about 1000, and is too large for an
    // `f64` to keep its last bits.
    let (mut last, mut least, mut steps) = (seconds(), f64::MAX, 0);
    while steps < SAMPLES {
        let now = seconds();
        if now > last {
            (least, steps) = (least.min(now - last), steps + 1);
        }
        last = now;
    }
    least
}
