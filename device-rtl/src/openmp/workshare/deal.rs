//! Static loops that the runtime itself runs, with iterations numbered from 0.
//!
//! No sum or product here overflows, up to a loop as long as its type can count.

use super::chunk::Count;
use crate::openmp::state::member::Member;

/// Visits `first`, `first + stride` and so on, below `trips`. `stride` is not 0.
#[inline(always)]
fn stride_through<T: Count>(mut first: T, stride: T, trips: T, mut visit: impl FnMut(T)) {
    // A loop of 64 bits that ends is far too short to overflow.
    if size_of::<T>() == 8 && stride <= T::SAFE_STRIDE {
        while first < trips {
            visit(first);
            first = first + stride;
        }
        return;
    }
    let last_round = trips - trips.min(stride);
    if first >= trips {
        return;
    }
    loop {
        visit(first);
        if first >= last_round {
            break;
        }
        first = first + stride;
    }
}

/// As `stride_through`, four at a time while there are that many, so that their loads can overlap.
#[inline(always)]
fn stride_in_fours<T: Count>(mut first: T, stride: T, trips: T, mut visit: impl FnMut(T)) {
    let last_round = trips - trips.min(stride.saturating_mul(T::from(3)));
    while first < last_round {
        for _ in 0..3 {
            visit(first);
            first = first + stride;
        }
        visit(first);
        first = first.saturating_add(stride);
    }
    stride_through(first, stride, trips, visit);
}

/// Deals chunks of `size` in turn. Visits the start and the length of those that `member` gets.
#[inline(always)]
fn chunks<T: Count>(member: Member, trips: T, size: T, mut visit: impl FnMut(T, T)) {
    let [first, stride] = [member.id, member.count].map(|it| T::from(it).saturating_mul(size));
    stride_through(first, stride, trips, |first| {
        visit(first, size.min(trips - first));
    });
}

/// Visits the iterations of `member`. A `chunk` of 0 stands for 1.
#[inline(always)]
pub fn among<T: Count>(member: Member, trips: T, chunk: T, mut visit: impl FnMut(T)) {
    let (zero, one) = (T::from(0), T::from(1));
    if chunk <= one {
        return stride_through(member.id.into(), member.count.into(), trips, visit);
    }
    chunks(member, trips, chunk, |first, length| {
        stride_through(zero, one, length, |offset| visit(first + offset));
    });
}

/// Visits the iterations of `thread` of `team`, in a loop that both levels share. A `team_chunk`
/// of 0 stands for one round of the threads' chunks.
#[inline(always)]
pub fn twice<T: Count>(
    [team, thread]: [Member; 2],
    trips: T,
    [team_chunk, thread_chunk]: [T; 2],
    is_unrolled: bool,
    mut visit: impl FnMut(T),
) {
    let (zero, one, threads) = (T::from(0), T::from(1), T::from(thread.count));
    if team_chunk == zero && thread_chunk <= one {
        let [before, all] = [team.id, team.count].map(|it| T::from(it).saturating_mul(threads));
        let first = before.saturating_add(thread.id.into());
        return match is_unrolled {
            true => stride_in_fours(first, all, trips, visit),
            false => stride_through(first, all, trips, visit),
        };
    }
    let size = match team_chunk == zero {
        true => threads.saturating_mul(thread_chunk),
        false => team_chunk,
    };
    chunks(team, trips, size, |first, length| {
        among(thread, length, thread_chunk, |offset| visit(first + offset));
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn members(count: u32) -> impl Iterator<Item = Member> {
        (0..count).map(move |id| Member { id, count })
    }

    fn chunk() -> impl Strategy<Value = u32> {
        prop_oneof![0..2u32, 0..40u32, any::<u32>()]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_iteration_runs_once_and_where_its_chunk_says(
            trips in 0..600u32, teams in 1..9u32, threads in 1..70u32, sizes in [chunk(), chunk()],
            is_unrolled: bool,
        ) {
            let inner = u64::from(sizes[1].max(1));
            let outer = if sizes[0] == 0 { inner * u64::from(threads) } else { sizes[0].into() };
            let mut runs = vec![0; trips as usize];
            for place in members(teams).flat_map(|a| members(threads).map(move |b| [a, b])) {
                twice(place, trips, sizes, is_unrolled, |at| {
                    runs[at as usize] += 1;
                    let at = u64::from(at);
                    assert_eq!(at / outer % u64::from(teams), place[0].id.into());
                    assert_eq!(at % outer / inner % u64::from(threads), place[1].id.into());
                });
            }
            assert!(runs.iter().all(|&count| count == 1));
        }

        #[test]
        fn a_loop_may_fill_its_type(short in 0..9u32, teams in 1 << 20..1u32 << 31, id: u32, thread in 0..1024u32, is_unrolled: bool) {
            let trips = u32::MAX - short;
            let team = Member { id: (id % teams) >> (id % 12), count: teams };
            let mut got: Vec<u64> = Vec::new();
            twice([team, Member { id: thread, count: 1024 }], trips, [0, 0], is_unrolled, |at| got.push(at.into()));
            let first = u64::from(team.id) * 1024 + u64::from(thread);
            let expected: Vec<u64> = (first..trips.into()).step_by(teams as usize * 1024).collect();
            assert_eq!(got, expected);
        }
    }
}
