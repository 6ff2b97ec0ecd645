//! Memory follows the resident teams, not the grid.

use anyhow::Result;
use simulator_tests::{ARCHES, Simulated};

/// Each team that releases to the whole device leaves a clock behind for the race check.
const BYTES_PER_TEAM: u64 = 400;

#[test]
fn a_hundred_thousand_teams_take_little_memory() -> Result<()> {
    for arch in ARCHES {
        let program = Simulated::build(&["many_teams.c"], arch, &[])?;
        let peak = |teams: u64| -> Result<u64> {
            let (kibibytes, launches) = program.count(&[], &[&teams.to_string()])?;
            assert_eq!(launches[0].teams, teams);
            Ok(kibibytes.parse::<u64>()? << 10)
        };
        let (few, many) = (peak(100)?, peak(100_000)?);
        assert!(
            many < few + 100_000 * BYTES_PER_TEAM,
            "{arch}: {few} bytes grew to {many}"
        );
    }
    Ok(())
}
