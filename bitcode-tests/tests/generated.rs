//! Runs generated OpenMP programs on the simulator, and shrinks those that fail.
//!
//! The README lists the variables that choose the seeds.

use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use bitcode_tests::generator::{Generated, shrink};
use bitcode_tests::{Built, KIT};
use libtest_mimic::{Arguments, Trial};
use xtask::process::Run;
use xtask::suite::Program;

const SEEDS: &str = "LANEWORK_GENERATED";
const TRIES: &str = "LANEWORK_SHRINK";

/// The seeds that run unless others are asked for. In 301 and 369 a generic kernel runs
/// `distribute parallel for` on one thread. In 286 and 397 a reduction that starts from `omp_orig`
/// has teams without iterations. In 1023 a record's shuffle is linked without LTO, and in 1046 a
/// team's variable leaves AMD's stack after a loop has begun to step through it. In 1183 a static loop
/// with `lastprivate` is shorter than its team.
const SAMPLE: &str = "0..36,286,301,369,397,1023,1046,1183";

/// Most programs run for less than a second.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Unoptimized tasks in nested regions need more than the usual 16 KiB.
const STACK_SIZE: &str = "65536";

struct Failure {
    /// What a smaller program must also show to count as the same failure.
    symptom: String,
    message: String,
}

impl Failure {
    /// The symptom is the first words of the line that tells most, without names or numbers.
    fn new(message: String) -> Self {
        let telling = ["error:", "lanework-sim:", "lanework:", "wrong result"];
        let find = |text| {
            message
                .lines()
                .find_map(|line| Some(&line[line.find(text)?..]))
        };
        let line = telling.into_iter().find_map(find).unwrap_or_default();
        let words = line.split_whitespace().take(4);
        let plain = words.filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        Self {
            symptom: plain.collect::<Vec<_>>().join(" "),
            message,
        }
    }
}

fn save(program: &Generated, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let mut files = program.files.iter();
    Ok(files.try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}

fn flags(program: &Generated) -> Vec<&'static str> {
    // Shrinking would leave a report in the temporary folder for each crash of clang.
    [&program.options.flags()[..], &["-fno-crash-diagnostics"]].concat()
}

/// Builds the program, and runs it under the simulator's schedule of that `seed`.
fn run(program: &Generated, seed: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let sources = folder.path().join("generated");
    save(program, &sources)?;
    let arch = program.options.arch;
    let built = Built::new(&Program::at(&sources)?, arch, &flags(program))?;
    let mut command = KIT.schedule(arch, seed);
    command.arg(built.path()).stdin(Stdio::null());
    command.env("LIBOMPTARGET_STACK_SIZE", STACK_SIZE);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.finish(TIME_LIMIT)?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    if !(output.status.success() && out == "ok\n" && errors.is_empty()) {
        bail!("{out}{errors}The program ended with {}.", output.status);
    }
    Ok(())
}

fn failure(program: &Generated, seed: u64) -> Option<Failure> {
    let error = run(program, seed).err()?;
    Some(Failure::new(format!("{error:#}")))
}

/// Returns the shell commands that build and run the program in `folder`.
fn commands(program: &Generated, seed: u64, folder: &Path) -> Result<String> {
    let (arch, output) = (program.options.arch, folder.join("program"));
    let compile = KIT.compile(
        arch,
        &Program::at(folder)?.sources,
        &flags(program),
        &output,
    );
    let mut simulate = KIT.schedule(arch, seed);
    simulate.arg(output);
    Ok(format!(
        "{compile:?}\nLIBOMPTARGET_STACK_SIZE={STACK_SIZE} {simulate:?}\n"
    ))
}

fn check(seed: u64, most_tries: usize) -> Result<()> {
    let Some(mut last) = failure(&Generated::new(seed), seed) else {
        return Ok(());
    };
    let smallest = shrink(seed, most_tries, |candidate| {
        let same = failure(candidate, seed).filter(|found| found.symptom == last.symptom);
        same.map(|found| last = found).is_some()
    });
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("generated/{seed}"));
    save(&smallest, &folder)?;
    let script = folder.join("repeat.sh");
    fs::write(&script, commands(&smallest, seed, &folder)?)?;
    fs::write(folder.join("failure.txt"), &last.message)?;
    let (_, main) = &smallest.files[0];
    let openmp = main.split("namespace serial").next().unwrap_or(main);
    bail!(
        "{}\n\nFor {} with {}:\n\n{openmp}Repeat it with: sh -e {}",
        last.message,
        smallest.options.arch,
        smallest.options.flags().join(" "),
        script.display()
    )
}

/// Reads seeds and ranges between commas.
fn seeds(text: &str) -> Result<Vec<u64>> {
    let mut seeds = Vec::new();
    for part in text.split(',') {
        match part.split_once("..") {
            Some((first, end)) => seeds.extend(first.parse::<u64>()?..end.parse()?),
            None => seeds.push(part.parse()?),
        }
    }
    Ok(seeds)
}

fn main() -> Result<ExitCode> {
    let seeds = seeds(&env::var(SEEDS).unwrap_or(SAMPLE.into()))
        .with_context(|| format!("{SEEDS} must be seeds or ranges, as in 7,100..200"))?;
    let most_tries = env::var(TRIES)
        .map_or(Ok(150), |text| text.parse())
        .with_context(|| format!("{TRIES} must be a number"))?;
    let trials = seeds.into_iter().map(|seed| {
        let arch = Generated::new(seed).options.arch;
        Trial::test(format!("generated_{seed}::{arch}"), move || {
            check(seed, most_tries).map_err(|error| format!("{error:#}").into())
        })
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
