//! Runs each `.ll` file beside this one through `opt`, which also verifies the result.
//!
//! A file names its pipeline in a line `; PASSES: ...`. FileCheck then matches its `; CHECK` lines
//! against the result or, if it has a line `; STOPS`, against the errors. A pass for users'
//! programs must also change nothing in a second run.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;
use xtask::Kit;
use xtask::process::Run;

fn check(kit: &Kit, file: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let passes = text
        .lines()
        .find_map(|line| line.strip_prefix("; PASSES: "));
    let passes = passes.context("the file names no passes")?;
    let scratch = tempfile::tempdir()?;
    let [once, twice] = ["once", "twice"].map(|name| scratch.path().join(name));

    if text.lines().any(|line| line == "; STOPS") {
        let output = kit.opt(passes, file, &once).capture()?;
        ensure!(
            output.status.code() == Some(1),
            "opt ended with {}",
            output.status
        );
        fs::write(&once, output.stderr)?;
    } else {
        kit.opt(passes, file, &once).arg("-S").read()?;
        // Each single mend of Fortran's counts on `lanework-fortran` to run it once.
        if !passes.contains('<') {
            kit.opt(&format!("{passes},{passes}"), file, &twice)
                .arg("-S")
                .read()?;
            ensure!(
                fs::read(&once)? == fs::read(&twice)?,
                "a second run changes the module"
            );
        }
    }
    let mut file_check = kit.llvm.tool("FileCheck");
    file_check
        .arg(file)
        .arg("--input-file")
        .arg(once)
        .read()
        .map(drop)
}

fn main() -> Result<ExitCode> {
    let kit = Kit::prepare(&[])?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&folder).sort_by_file_name() {
        let (file, kit) = (entry?.into_path(), kit.clone());
        if file.extension().is_some_and(|extension| extension == "ll") {
            let name = format!(
                "pass::{}",
                file.strip_prefix(&folder)?.with_extension("").display()
            );
            let run = move || check(&kit, &file).map_err(|error| format!("{error:#}").into());
            trials.push(Trial::test(name, run));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
