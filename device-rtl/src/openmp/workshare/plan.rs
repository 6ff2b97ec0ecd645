//! How a loop that is handed out at run time is cut into chunks, numbered in order.
//!
//! A chunk's bounds follow from its number alone, so one counter serves every schedule.

use crate::abi::Kind;
use crate::openmp::state::member::Member;

/// Keeps products of a chunk's size and number in range. No loop this long could finish.
const LARGEST_CHUNK: u64 = 1 << 52;

/// The counter has 32 bits, which GPUs add fastest. This leaves room for draws past the end.
const MOST_DRAWS: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Plan {
    pub kind: Kind,
    /// The last iteration. The first is 0.
    pub span: u64,
    pub size: u64,
}

impl Plan {
    #[inline(always)]
    pub fn new(kind: Kind, span: u64, size: u64) -> Self {
        let size = size.clamp(1, LARGEST_CHUNK);
        Self { span, size, kind }
    }

    /// Returns true if threads draw chunk numbers from a counter, and false if they are dealt.
    #[inline(always)]
    pub fn is_drawn(self) -> bool {
        matches!(self.kind, Kind::Dynamic | Kind::Guided)
            && self.span / u64::from(MOST_DRAWS) < self.size
    }

    /// Returns the first iteration and the size of the chunk with this number, for a team of
    /// `threads`. Either may lead past the loop's end.
    #[inline(always)]
    pub fn chunk(self, mut number: u64, threads: u32) -> (u64, u64) {
        if self.kind == Kind::Blocks {
            let member = Member {
                id: number.min(threads.into()) as u32,
                count: threads,
            };
            let block = member.share(0, self.span, None);
            return (block.lower, block.stride);
        }
        let mut start = 0;
        for size in self.rounds(threads) {
            if number < u64::from(threads) {
                return (start + number * size, size);
            }
            number -= u64::from(threads);
            start += u64::from(threads) * size;
        }
        (start + number * self.size, self.size)
    }

    /// Returns the size of the chunks in each guided round. They never reach the last iteration.
    #[inline(always)]
    fn rounds(self, threads: u32) -> impl Iterator<Item = u64> {
        let mut left = match self.kind {
            Kind::Guided => self.span / u64::from(threads.max(1)),
            _ => 0,
        };
        core::iter::from_fn(move || {
            let size = left.div_ceil(2);
            left /= 2;
            (size > self.size).then_some(size)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Checks that the chunks tile the loop in order, and returns their sizes.
    fn sizes(plan: Plan, threads: u32) -> Vec<u64> {
        let chunk = |number| {
            let (first, size) = plan.chunk(number, threads);
            (first <= plan.span).then(|| (first, plan.span.min(first + size - 1)))
        };
        let chunks: Vec<_> = (0..).map_while(chunk).collect();
        let mut next = 0;
        for &(first, last) in &chunks {
            assert!(first == next && last >= first);
            next = last + 1;
        }
        assert_eq!(next, plan.span + 1);
        let count = chunks.len() as u64;
        assert!((count..count + 2048).all(|n| chunk(n).is_none()));
        chunks.iter().map(|&(a, b)| b - a + 1).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fixed_chunks_have_the_size_asked_for(span in 0..5000u64, size in 1..300u64, threads in 1..1025u32) {
            for kind in [Kind::Cyclic, Kind::Dynamic] {
                let sizes = sizes(Plan::new(kind, span, size), threads);
                assert!(sizes[..sizes.len() - 1].iter().all(|&n| n == size));
            }
        }

        #[test]
        fn each_thread_has_at_most_one_block(span in 0..5000u64, threads in 1..1025u32) {
            let sizes = sizes(Plan::new(Kind::Blocks, span, 0), threads);
            assert_eq!(sizes.len() as u64, u64::from(threads).min(span + 1));
        }

        #[test]
        fn guided_chunks_shrink_with_what_is_left(
            span: u64, shift in 12..64u32, size in 1..300u64, threads in 1..200u32
        ) {
            let sizes = sizes(Plan::new(Kind::Guided, span >> shift, size), threads);
            assert!(sizes.is_sorted_by(|a, b| a >= b));
            let mut left = (span >> shift) + 1;
            for &taken in &sizes[..sizes.len() - 1] {
                let fair = left / u64::from(threads);
                assert!(taken >= size.max(fair / 2).saturating_sub(1) && taken <= size.max(fair + 1));
                left -= taken;
            }
        }

        #[test]
        fn huge_chunks_do_not_overflow(span in 0..1u64 << 54, size in 1u64 << 50.., threads in 1..1025u32) {
            sizes(Plan::new(Kind::Dynamic, span, size), threads);
        }
    }

    #[test]
    fn a_loop_with_more_chunks_than_the_counter_holds_is_dealt() {
        assert!(Plan::new(Kind::Dynamic, (3 << 31) - 1, 3).is_drawn());
        assert!(!Plan::new(Kind::Dynamic, 3 << 31, 3).is_drawn());
    }
}
