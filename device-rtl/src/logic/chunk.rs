//! How a static schedule divides a loop.
//!
//! The compiler normalizes loops to count upwards by one from zero or more, and skips empty ones.
//! It then runs `lower..=min(upper, end)` and adds `stride` to both until `lower` passes the end.

use core::ops::{Add, Div, Mul, Rem, Sub};

/// The unsigned integer of a loop's width.
pub trait Count:
    Copy
    + Ord
    + From<u32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
    /// Half of the signed range. A stride up to this cannot overflow a loop up to this long.
    const SAFE_STRIDE: Self;

    fn saturating_mul(self, other: Self) -> Self;
}

impl Count for u32 {
    const SAFE_STRIDE: Self = 1 << 30;

    fn saturating_mul(self, other: Self) -> Self {
        self.saturating_mul(other)
    }
}

impl Count for u64 {
    const SAFE_STRIDE: Self = 1 << 62;

    fn saturating_mul(self, other: Self) -> Self {
        self.saturating_mul(other)
    }
}

/// One of the threads, or teams, that share a loop.
#[derive(Clone, Copy)]
pub struct Member {
    pub id: u32,
    pub count: u32,
}

/// A member's iterations.
#[derive(Clone, Copy)]
pub struct Share<T> {
    pub lower: T,
    pub upper: T,
    pub stride: T,
    /// The loop's last iteration is among them.
    pub last: bool,
}

impl Member {
    pub const ALONE: Self = Self { id: 0, count: 1 };

    /// Divides `lower..=upper` into chunks dealt in turn or, with no `chunk`, into even blocks.
    #[inline(always)]
    pub fn share<T: Count>(self, lower: T, upper: T, chunk: Option<T>) -> Share<T> {
        let one = T::from(1);
        let (id, count) = (T::from(self.id), T::from(self.count).max(one));
        let span = upper - lower;
        let Some(chunk) = chunk else {
            let trips = span + one;
            let (length, longer) = (trips / count, trips % count);
            let first = id * length + id.min(longer);
            let length = length + T::from(u32::from(id < longer));
            return Share {
                lower: lower + first,
                upper: lower + first + length - one,
                stride: length.max(one),
                last: id == span.min(count - one),
            };
        };

        let chunk = chunk.max(one);
        let round = count.saturating_mul(chunk);
        let (first, length, stride) = if round <= T::SAFE_STRIDE {
            (id * chunk, chunk, round)
        } else {
            // Huge chunks would overflow the compiler's additions, so they stop at the end.
            let first = id.saturating_mul(chunk).min(span + one);
            let left = span + one - first;
            (first, chunk.min(left), round.min(left).max(one))
        };
        Share {
            lower: lower + first,
            upper: lower + first + length - one,
            stride,
            last: span / chunk % count == id,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Runs the compiler's loop in `i32`, where an overflow panics, and lists the ranges.
    fn ranges(share: Share<u32>, end: u32) -> Vec<(u32, u32)> {
        let [mut lower, mut upper, stride, end] =
            [share.lower, share.upper, share.stride, end].map(|n| i32::try_from(n).unwrap());
        let mut ranges = Vec::new();
        while lower <= upper.min(end) {
            ranges.push((lower as u32, upper.min(end) as u32));
            (lower, upper) = (lower + stride, upper.min(end) + stride);
        }
        ranges
    }

    fn check_chunks(count: u32, lower: u32, upper: u32, chunk: u32) {
        for id in 0..count {
            let share = Member { id, count }.share(lower, upper, Some(chunk));
            let (chunk, upper64) = (u64::from(chunk), u64::from(upper));
            let expected: Vec<_> = (u64::from(lower) + u64::from(id) * chunk..=upper64)
                .step_by(count as usize * chunk as usize)
                .map(|first| (first as u32, (first + chunk - 1).min(upper64) as u32))
                .collect();
            assert_eq!(ranges(share, upper), expected);
            assert_eq!(share.last, expected.last().is_some_and(|r| r.1 == upper));
        }
    }

    proptest! {
        #![proptest_config(crate::logic::seeded())]

        #[test]
        fn chunks_are_dealt_in_turn(
            count in 1..70u32, lower in 0..1000u32, span in 0..3000u32, chunk in 1..200u32
        ) {
            check_chunks(count, lower, lower + span, chunk);
        }

        #[test]
        fn huge_chunks_do_not_overflow(
            count in 1..1025u32, upper in 0..1u32 << 30, chunk in 1u32 << 20..1 << 31
        ) {
            check_chunks(count, 0, upper, chunk);
        }

        #[test]
        fn blocks_are_even_and_cover_the_loop(
            count in 1..1025u32, lower in 0..1000u64, span: u64, shift in 1..64u32
        ) {
            let (upper, mut next) = (lower + (span >> shift), lower);
            for id in 0..count {
                let share = Member { id, count }.share(lower, upper, None);
                let length = share.upper + 1 - share.lower;
                assert_eq!(share.lower, next);
                assert!(length.abs_diff((upper - lower + 1) / u64::from(count)) <= 1);
                assert!(share.lower + share.stride > share.upper);
                assert_eq!(share.last, length > 0 && share.upper == upper);
                next += length;
            }
            assert_eq!(next, upper + 1);
        }
    }
}
