//! How a static schedule divides a loop.
//!
//! The compiler normalizes loops to count upwards by one from zero or more, and skips empty ones.
//! It then runs `lower..=min(upper, end)` and adds `stride` to both until `lower` passes the end.

use core::ops::{Add, Div, Mul, Rem, Sub};

use crate::openmp::state::member::Member;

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

    fn saturating_add(self, other: Self) -> Self;
    fn saturating_mul(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn low_word(self) -> u32;
}

macro_rules! count {
    ($($type:ty),*) => {$(
        impl Count for $type {
            const SAFE_STRIDE: Self = 1 << (Self::BITS - 2);

            fn saturating_add(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            fn saturating_mul(self, other: Self) -> Self {
                self.saturating_mul(other)
            }

            fn wrapping_sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            fn low_word(self) -> u32 {
                self as u32
            }
        }
    )*};
}

count!(u32, u64);

/// A member's iterations.
#[derive(Clone, Copy)]
pub struct Share<T> {
    pub lower: T,
    pub upper: T,
    pub stride: T,
    /// The loop's last iteration is among them.
    pub last: bool,
}

impl<T: Count> Share<T> {
    /// Returns no iterations of a loop that ends at `upper`.
    pub fn after(upper: T) -> Self {
        Self {
            lower: upper + T::from(1),
            upper,
            stride: T::from(1),
            last: false,
        }
    }
}

impl Member {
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
                stride: length,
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
        // A team's part of an unsigned loop may end just below the type's maximum.
        Share {
            lower: lower.saturating_add(first),
            upper: lower.saturating_add(first + length - one),
            stride,
            last: span / chunk % count == id,
        }
    }

    /// Gives each team one run of iterations. It is whole rounds of the team's `threads`, which
    /// keeps their accesses aligned.
    #[inline(always)]
    pub fn run<T: Count>(self, lower: T, upper: T, threads: u32) -> Share<T> {
        let (one, span, threads) = (T::from(1), upper - lower, T::from(threads.max(1)));
        let round = threads.saturating_mul(T::from(self.count)).max(one);
        // The host launches a thread for each iteration if it can, and division is slow.
        let rounds = if span < round {
            one
        } else {
            span / round + one
        };
        let length = rounds.saturating_mul(threads);
        let first = T::from(self.id).saturating_mul(length);
        if first > span {
            return Share::after(upper);
        }
        let left = span - first + one;
        Share {
            lower: lower + first,
            upper: lower + first + length.min(left) - one,
            stride: left,
            last: left <= length,
        }
    }
}

/// A thread's place among all those of the teams that share a loop.
#[derive(Clone, Copy)]
pub struct Grid {
    pub team: Member,
    pub thread: Member,
}

impl Grid {
    /// A grid can have more threads than a loop of 32 bits can step over, so further teams get no
    /// iteration. This is far more than a GPU runs at once, and few enough for the step between
    /// addresses of doubles to fit in a register.
    const MOST_TEAMS: u32 = 1 << 18;

    #[inline(always)]
    fn is_too_large_for<T>(self) -> bool {
        size_of::<T>() < 8 && self.team.count > Self::MOST_TEAMS
    }

    /// Deals single iterations to all threads in turn, as a grid-stride loop in CUDA does.
    #[inline(always)]
    pub fn share<T: Count>(self, lower: T, upper: T) -> Share<T> {
        let (mut team, mut offset) = (self.team, lower + T::from(self.thread.id));
        if self.is_too_large_for::<T>() {
            core::hint::cold_path();
            team.count = Self::MOST_TEAMS;
            if team.id >= team.count {
                (team.id, offset) = (0, upper + T::from(1));
            }
        }
        let threads = T::from(self.thread.count);
        let first = T::from(team.id) * threads + offset;
        Share {
            lower: first,
            upper: first,
            stride: T::from(team.count) * threads,
            last: self.owner(upper - lower) == (self.team.id, self.thread.id),
        }
    }

    /// Returns the team and the thread that `share` gives an iteration to.
    #[inline(always)]
    pub fn owner<T: Count>(self, iteration: T) -> (u32, u32) {
        let teams = match self.is_too_large_for::<T>() {
            true => Self::MOST_TEAMS,
            false => self.team.count,
        };
        let [teams, threads] = [teams, self.thread.count].map(|it| T::from(it.max(1)));
        (
            (iteration / threads % teams).low_word(),
            (iteration % threads).low_word(),
        )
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
        #![proptest_config(crate::seeded())]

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
        fn chunks_at_the_top_of_the_type_do_not_wrap(id in 0..1024u32, span in 0..3000u32, chunk in 1..200u32) {
            let upper = u32::MAX - 1;
            let share = Member { id, count: 1024 }.share(upper - span, upper, Some(chunk));
            let first = u64::from(upper - span) + u64::from(id * chunk);
            let expected = [first, first + u64::from(chunk) - 1].map(|it| it.min(u32::MAX.into()));
            assert_eq!([share.lower, share.upper].map(u64::from), expected);
        }

        #[test]
        fn runs_cover_the_loop(
            count in 1..70u32, upper in 0..1u32 << 30, shift in 0..30u32, threads in 1..129u32
        ) {
            let (upper, mut next) = (upper >> shift, 0);
            for id in 0..count {
                let share = Member { id, count }.run(0, upper, threads);
                match ranges(share, upper)[..] {
                    [] => assert!(!share.last),
                    [(first, last)] => {
                        assert!(first == next && first % threads == 0);
                        assert!(share.last == (last == upper) && last - first < upper / count + threads);
                        next = last + 1;
                    }
                    _ => panic!("more than one run"),
                }
            }
            assert_eq!(next, upper + 1);
        }

        #[test]
        fn a_grid_runs_each_iteration_once(teams in 1..20u32, threads in 1..40u32, upper in 0..2000u32) {
            let mut runs = vec![0; upper as usize + 1];
            for (team, thread) in (0..teams).flat_map(|it| (0..threads).map(move |id| (it, id))) {
                let team = Member { id: team, count: teams };
                let share = Grid { team, thread: Member { id: thread, count: threads } }.share(0, upper);
                let own = ranges(share, upper);
                own.iter().for_each(|range| runs[range.0 as usize] += 1);
                assert_eq!(share.last, own.last() == Some(&(upper, upper)));
            }
            assert!(runs.iter().all(|&count| count == 1));
        }

        #[test]
        fn a_huge_grid_does_not_overflow(id in 1u32 << 22..1 << 31, upper in 0..1u32 << 30) {
            let (team, thread) = (Member { id, count: 1 << 31 }, Member { id: 5, count: 1024 });
            assert_eq!(ranges(Grid { team, thread }.share(0, upper), upper), []);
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
