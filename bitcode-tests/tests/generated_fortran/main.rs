//! Runs generated Fortran programs on the simulator, and shrinks those that fail.
//!
//! `LANEWORK_GENERATED` names the seeds, as it does for the programs in C++.

mod body;
#[path = "../../src/generator/choices.rs"]
mod choices;
mod construct;
mod program;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, ensure};
use bitcode_tests::{Built, KIT};
use xtask::process::Run;
use xtask::suite::Program;

use program::Generated;

/// 12 and 37 inline the callbacks of a reduction, with `-g`.
const SAMPLE: &str = "0..10,12,37";
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Builds the program from `file`, and runs it under the simulator's schedule of that `seed`.
fn run(program: &Generated, seed: u64, file: &Path) -> Result<()> {
    fs::write(file, &program.text)?;
    let built = Built::new(&Program::at(file)?, program.arch, &program.flags)?;
    let mut command = KIT.schedule(program.arch, seed);
    command.arg(built.path()).stdin(Stdio::null());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.finish(TIME_LIMIT)?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(
        output.status.success() && out == "ok\n" && errors.is_empty(),
        "{out}{errors}The program ended with {}.",
        output.status
    );
    Ok(())
}

/// Returns what went wrong, for the program that is left once each choice that can be is taken back.
fn failure(seed: u64, most_tries: usize) -> Option<String> {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated_{seed}.F90"));
    let mut zeroed = BTreeSet::new();
    let mut smallest = Generated::new(seed, &zeroed);
    let mut error = run(&smallest, seed, &file).err()?;
    for path in smallest.taken.clone().into_iter().take(most_tries) {
        if smallest.taken.contains(&path) {
            zeroed.insert(path.clone());
            let candidate = Generated::new(seed, &zeroed);
            match run(&candidate, seed, &file) {
                Err(found) => (smallest, error) = (candidate, found),
                Ok(()) => drop(zeroed.remove(&path)),
            }
        }
    }
    fs::write(&file, &smallest.text).unwrap();
    let (arch, flags) = (smallest.arch, smallest.flags.join(" "));
    Some(format!(
        "{} for {arch} with {flags}: {error:#}",
        file.display()
    ))
}

#[test]
fn generated_fortran_programs_are_right() {
    let most_tries = env::var("LANEWORK_SHRINK").map_or(150, |it| it.parse().unwrap());
    let ranges = env::var("LANEWORK_GENERATED").unwrap_or(SAMPLE.into());
    let seeds = ranges.split(',').flat_map(|part| {
        let number = |text: &str| text.parse::<u64>().expect("seeds are as in 7,100..200");
        match part.split_once("..") {
            Some((first, end)) => number(first)..number(end),
            None => number(part)..number(part) + 1,
        }
    });
    let failures = Vec::from_iter(seeds.filter_map(|seed| failure(seed, most_tries)));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
