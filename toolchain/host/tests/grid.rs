//! The rule by which a launch gets its grid.

#[path = "../src/grid/rule.rs"]
mod rule;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rule::{Gpu, Grid, Kernel, choose};

const H100: Gpu = Gpu {
    units: 132,
    threads_per_unit: 2048,
    warp: 32,
};
const LOOP: Kernel = Kernel {
    usual_threads: 128,
    most_threads: 128,
    deals_to_threads: true,
    is_one_team: false,
    reduces: false,
    records: 0,
};
const SUM: Kernel = Kernel {
    reduces: true,
    records: 1024,
    ..LOOP
};

#[test]
fn a_kernel_without_teams_gets_one() {
    let kernel = Kernel {
        is_one_team: true,
        ..LOOP
    };
    assert_eq!(
        choose(H100, kernel, 0, 1 << 20),
        Grid {
            teams: 1,
            threads: 0
        }
    );
}

#[test]
fn an_h100_is_filled() {
    let grid = |teams, threads| Grid { teams, threads };
    assert_eq!(choose(H100, LOOP, 0, 1 << 27), grid(132 * 16 * 32, 0));
    assert_eq!(choose(H100, LOOP, 0, 1 << 16), grid(512, 0));
    assert_eq!(choose(H100, LOOP, 0, 1000), grid(32, 32));
    assert_eq!(choose(H100, LOOP, 0, 0), grid(132 * 16, 0));
    assert_eq!(choose(H100, SUM, 0, 1 << 27), grid(132 * 7, 0));
    assert_eq!(choose(H100, SUM, 0, 1000), grid(8, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_grid_has_an_iteration_for_each_or_loads_all_units_alike(
        units in 1..400u32, wide: bool, most_threads in 1..=1024u32, clause in prop_oneof![Just(0), 1..2000u32],
        deals_to_threads: bool, form in 0..3u32, trips: u64, shift in 0..64u32,
    ) {
        let gpu = Gpu { units, threads_per_unit: 2048, warp: if wide { 64 } else { 32 } };
        let kernel = Kernel { usual_threads: 256, most_threads, deals_to_threads, is_one_team: false, reduces: form > 0, records: form / 2 * 1024 };
        let trips = trips >> shift;
        let grid = choose(gpu, kernel, clause, trips);
        let size = if grid.threads == 0 { 256 } else { grid.threads }.min(most_threads);
        let needed = trips.div_ceil(if deals_to_threads { size.into() } else { 1 });
        assert!(grid.teams > 0 && (trips == 0 || u64::from(grid.teams) <= needed));
        assert!(u64::from(grid.teams) == needed || grid.teams.is_multiple_of(units));
        assert!(kernel.records == 0 || grid.teams <= kernel.records);
        assert!(grid.threads == clause || clause == 0 && !kernel.reduces && grid.threads.is_multiple_of(gpu.warp));
    }
}
