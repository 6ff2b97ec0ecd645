//! How a `taskloop` is cut into tasks.

/// What the loop's clauses ask for.
#[derive(Clone, Copy, Debug)]
pub enum Wish {
    Default,
    /// From this many iterations to fewer than twice as many.
    Grain(u64),
    /// Exactly this many iterations, but for the last task.
    StrictGrain(u64),
    Tasks(u64),
}

/// clang passes an empty loop with an unsigned counter as a very long one, whose tasks then do
/// nothing. So the grain size is ignored from this many iterations.
const MOST_GRAINED: u64 = 1 << 31;

/// Returns the number of iterations in each task, of `count` in all, for a team of `threads`.
pub fn sizes(count: u64, wish: Wish, threads: u32) -> impl Iterator<Item = u64> {
    let even = |tasks: u64| {
        let tasks = tasks.min(count).max(1);
        (count / tasks, count % tasks)
    };
    let (size, mut longer) = match wish {
        Wish::Grain(grain) if count < MOST_GRAINED => even(count / grain.max(1)),
        Wish::StrictGrain(grain) if count < MOST_GRAINED => (grain.max(1), 0),
        Wish::Tasks(tasks) => even(tasks),
        _ => even(threads.into()),
    };
    let mut left = count;
    core::iter::from_fn(move || {
        let taken = left.min(size + u64::from(longer > 0));
        (left, longer) = (left - taken, longer.saturating_sub(1));
        (taken > 0).then_some(taken)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn tasks_cover_the_loop_as_its_clause_asks(count in 0..3000u64, n in 1..400u64) {
            let cut = |wish| {
                let sizes: Vec<_> = sizes(count, wish, n as u32).collect();
                assert_eq!(sizes.iter().sum::<u64>(), count);
                sizes
            };
            assert!(cut(Wish::Grain(n)).iter().all(|size| (n.min(count)..2 * n).contains(size)));
            assert!(cut(Wish::StrictGrain(n)).iter().rev().skip(1).all(|&size| size == n));
            for sizes in [cut(Wish::Tasks(n)), cut(Wish::Default)] {
                assert_eq!(sizes.len() as u64, n.min(count));
                assert!(sizes.is_sorted_by(|a, b| a >= b) && sizes.iter().all(|s| s + 1 >= sizes[0]));
            }
        }
    }

    #[test]
    fn a_loop_that_may_be_empty_gets_few_tasks() {
        assert_eq!(sizes(1 << 32, Wish::Grain(5), 64).count(), 64);
    }
}
