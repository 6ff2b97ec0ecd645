//! Every check must catch its planted bug, and pass the same code without it.
//! `programs/cases.h` describes the programs, and the comments that say what to expect.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use bitcode_tests::expect_ok;
use lanework_machine::REPORT_STATUS;
use libtest_mimic::{Arguments, Trial};
use simulator_tests::{Simulated, source};
use xtask::process::Run;
use xtask::{Arch, Target};

const PROGRAMS: [&str; 7] = [
    "memory",
    "uninitialised",
    "races",
    "lanes",
    "launches",
    "waiting",
    "atomics",
];

/// Far below the default, to keep the tests quick.
const SPIN_LIMIT: &str = "--spin-limit=30000";

#[derive(Clone)]
struct Case {
    name: String,
    nvidia_only: bool,
    /// As `file:line`.
    place: String,
    /// The kind of report, then other words in it.
    words: Vec<String>,
}

fn cases(file: &str) -> Result<Vec<Case>> {
    let text = std::fs::read_to_string(source(file))?;
    let mut cases = Vec::new();
    let mut code_line = 0;
    for (line, number) in text.lines().zip(1..) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        if !code.trim().is_empty() {
            code_line = number;
        }
        if let Some((vendor, rest)) = comment.split_once("BUG ") {
            let (name, words) = rest
                .split_once(": ")
                .with_context(|| format!("{file}:{number} has no kind"))?;
            cases.push(Case {
                name: name.into(),
                nvidia_only: vendor.trim() == "NVIDIA",
                place: format!("{}:{code_line} ", file.trim_start_matches("checks")),
                words: words.split("; ").map(String::from).collect(),
            });
        }
    }
    let declared = text
        .lines()
        .filter(|line| line.starts_with("CASE("))
        .count();
    ensure!(
        cases.len() == declared,
        "{file} has {declared} cases and {} bugs",
        cases.len()
    );
    Ok(cases)
}

fn check(program: &Simulated, case: &Case, seed: &str, splits: bool) -> Result<()> {
    expect_ok(program.command(&[seed, SPIN_LIMIT]).arg(&case.name))?;
    if splits {
        expect_ok(
            program
                .command(&[seed, SPIN_LIMIT, "--split-warps"])
                .arg(&case.name),
        )?;
    }

    let output = program
        .command(&[seed, SPIN_LIMIT])
        .args([&case.name, "bug"])
        .capture()?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.code() == Some(REPORT_STATUS.into()),
        "the bug ended with {}:\n{report}",
        output.status
    );
    let heading = format!("lanework-sim: {}", case.words[0]);
    let always = [
        &heading,
        "in kernel __omp_offloading_",
        ", team ",
        ", thread",
        &case.place,
    ];
    for words in always
        .into_iter()
        .chain(case.words[1..].iter().map(String::as_str))
    {
        ensure!(
            report.contains(words),
            "the report lacks {words:?}:\n{report}"
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let first_seed: u64 =
        std::env::var("LANEWORK_FIRST_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let mut trials = Vec::new();
    for name in PROGRAMS {
        let file = format!("checks/{name}.c");
        let cases = cases(&file)?;
        for arch in Arch::SIMULATED {
            let is_nvidia = arch.target == Target::Nvptx;
            for (level, seed) in ["-O0", "-O2"].into_iter().zip(first_seed..) {
                let program = Arc::new(OnceLock::new());
                let flags = [level, "-g"];
                for case in cases
                    .iter()
                    .filter(|case| is_nvidia || !case.nvidia_only)
                    .cloned()
                {
                    let (program, file) = (program.clone(), file.clone());
                    let trial =
                        Trial::test(format!("{name}::{}::{arch}{level}", case.name), move || {
                            let built =
                                program.get_or_init(|| Simulated::build(&[&file], arch, &flags));
                            let built = built.as_ref().map_err(|error| anyhow!("{error:#}"));
                            let result = built.and_then(|built| {
                                check(built, &case, &format!("--seed={seed}"), is_nvidia)
                            });
                            result.map_err(|error| format!("{error:#}").into())
                        });
                    // These are slow, and `--full` runs them.
                    trials.push(trial.with_ignored_flag(!is_nvidia && level == "-O0"));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
