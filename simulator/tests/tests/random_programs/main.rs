//! Seeded random C programs must give the same results on the host and on each simulated GPU.
//!
//! `LANEWORK_RANDOM_PROGRAMS` gives the seeds, as a count or as `FIRST..END`. The source of a
//! program that fails is kept.

mod expression;
mod program;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use bitcode_tests::expect_ok;
use libtest_mimic::{Arguments, Trial};
use simulator_tests::Simulated;
use xtask::Arch;

const VARIABLE: &str = "LANEWORK_RANDOM_PROGRAMS";
const LEVELS: [&str; 5] = ["-O0", "-O1", "-O2", "-O3", "-Os"];

fn seeds() -> Result<Range<u64>> {
    let Ok(text) = std::env::var(VARIABLE) else {
        return Ok(1..3);
    };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    let parse = |number: &str| {
        number
            .parse()
            .with_context(|| format!("{VARIABLE} must be a count, or FIRST..END"))
    };
    Ok(parse(first)?..parse(end)?)
}

fn check(seed: u64, arch: Arch) -> Result<()> {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random_{seed}_{arch}.c"));
    fs::write(&source, program::generate(seed))?;
    let flags = [
        LEVELS[seed as usize % LEVELS.len()],
        "-ffp-contract=off",
        "-fno-strict-aliasing",
    ];
    let run = || {
        let built = Simulated::build(&[&source.to_string_lossy()], arch, &flags)?;
        let mut command = built.command(&["--seed", &seed.to_string()]);
        expect_ok(command.env("LIBOMPTARGET_STACK_SIZE", "65536"))
    };
    run().with_context(|| format!("{} with {}", source.display(), flags.join(" ")))?;
    Ok(fs::remove_file(source)?)
}

fn main() -> Result<ExitCode> {
    let cases = seeds()?.flat_map(|seed| Arch::SIMULATED.map(|arch| (seed, arch)));
    let trials = cases.map(|(seed, arch)| {
        Trial::test(format!("{arch}::seed_{seed}"), move || {
            check(seed, arch).map_err(|error| format!("{error:#}").into())
        })
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
