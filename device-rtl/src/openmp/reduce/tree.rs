//! The shuffles that fold the values of a set of lanes into its first lane.
//!
//! In each step a lane absorbs the value of the lane `delta` above it; a `delta` of 0 sits the
//! step out. The order depends on the set alone, so results repeat bit for bit.

use crate::lane_mask::{LaneMask, Width};

/// The steps for a full warp, the same in every lane.
#[inline(always)]
pub fn full<W: Width>() -> impl Iterator<Item = u32> {
    (0..W::LANES.ilog2()).map(|step| W::LANES >> (step + 1))
}

/// The steps of `thread` when the threads `0..count` hold values. Each warp folds its own.
///
/// Every warp takes as many steps, which lets the compiler see that lanes never part.
#[inline(always)]
pub fn contiguous<W: Width>(thread: u32, count: u32) -> impl Iterator<Item = u32> {
    let half = W::LANES / 2;
    let skipped = (count.clamp(1, W::LANES) - 1).leading_zeros() - half.leading_zeros();
    // Shifts to the right let the compiler see that every distance is small.
    let mut next = half >> skipped;
    core::iter::from_fn(move || {
        let delta = next;
        next >>= 1;
        (delta != 0).then_some(if thread + delta < count { delta } else { 0 })
    })
}

/// One step for any set of `holders`: each of even rank absorbs the next one, and stays.
/// Returns the `delta` of `lane`, and whether it is a holder in the next step.
#[inline(always)]
pub fn scattered<W: Width>(lane: u32, holders: LaneMask<W>) -> (u32, bool) {
    let stays = holders.contains(lane) && holders.rank(lane).is_multiple_of(2);
    let next = (holders & LaneMask::above(lane)).first().filter(|_| stays);
    (next.map_or(0, |next| next - lane), stays)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lane_mask::{Warp32, Warp64};

    /// What each lane has absorbed, in order. `None` is a lane without a value, or a spoilt one.
    struct Warp(Vec<Option<Vec<u32>>>);

    impl Warp {
        fn new<W: Width>(lanes: LaneMask<W>) -> Self {
            Self(
                (0..W::LANES)
                    .map(|l| lanes.contains(l).then(|| vec![l]))
                    .collect(),
            )
        }

        fn sorted_total(mut self) -> impl Iterator<Item = u32> {
            let mut total = self.0[0].take().unwrap();
            total.sort();
            total.into_iter()
        }

        fn step(&mut self, delta: impl Fn(u32) -> u32) {
            for lane in 0..self.0.len() {
                let source = lane + delta(lane as u32) as usize;
                if source != lane {
                    let theirs = self.0.get(source).cloned().flatten();
                    self.0[lane] = self.0[lane]
                        .take()
                        .zip(theirs)
                        .map(|(a, b)| [a, b].concat());
                }
            }
        }
    }

    fn check_full_and_contiguous<W: Width>() {
        let mut warp = Warp::new(LaneMask::<W>::all());
        full::<W>().for_each(|delta| warp.step(|_| delta));
        assert!(warp.sorted_total().eq(0..W::LANES));

        for count in 1..=3 * W::LANES {
            for base in (0..count).step_by(W::LANES as usize) {
                let lanes = LaneMask::<W>::lowest(count - base);
                let mut warp = Warp::new(lanes);
                for step in 0..contiguous::<W>(0, count).count() {
                    warp.step(|lane| contiguous::<W>(base + lane, count).nth(step).unwrap());
                }
                assert!(warp.sorted_total().eq(0..lanes.count()));
            }
        }
    }

    fn check_scattered<W: Width>(bits: u64) {
        let lanes = LaneMask::<W>::from_wide(bits);
        let Some(first) = lanes.first() else { return };
        let (mut warp, mut holders) = (Warp::new(lanes), lanes);
        for _ in 0..lanes.count().next_power_of_two().ilog2() {
            warp.step(|lane| scattered(lane, holders).0);
            holders = (0..W::LANES)
                .filter(|&lane| scattered(lane, holders).1)
                .fold(LaneMask::NONE, |set, lane| set | LaneMask::only(lane));
        }
        assert_eq!(holders, LaneMask::only(first));
        let expected = (0..W::LANES).filter(|&l| lanes.contains(l)).collect();
        assert_eq!(warp.0[first as usize], Some(expected));
    }

    #[test]
    fn lane_zero_absorbs_each_lane_once() {
        check_full_and_contiguous::<Warp32>();
        check_full_and_contiguous::<Warp64>();
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_first_lane_absorbs_scattered_lanes_in_order(a: u64, b: u64, shift in 0..64u32) {
            for bits in [a, a & b, a | b, a << shift] {
                check_scattered::<Warp32>(bits);
                check_scattered::<Warp64>(bits);
            }
        }
    }
}
