//! What flang's driver runs in place of `flang -fc1`, because `flang.cfg` names our folder.
//!
//! A source that may have a kernel is first translated to flang's own IR, to see whether that needs
//! one of the `mends`. Then host code goes to the real front end once, and device code twice. The
//! first run only lets the plugin mend it. The second links the math functions that it calls by
//! then, optimizes it, and keeps NVIDIA's as bitcode, where flang would emit PTX at once.

mod job;
mod mends;
mod mlir;
mod mlir_api;
mod translation;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use job::{Job, Vendor};

fn succeeds(mut flang: Command) -> Result<bool> {
    Ok(flang.status().context("cannot start flang")?.success())
}

fn run() -> Result<bool> {
    let job = Job::new(std::env::args_os().skip(1).collect())?;
    let translated = match job.may_offload() {
        true => translation::mended(&job, false)?,
        false => None,
    };
    let translated = translated.as_ref().map(|file| file.path());
    let vendor = match (job.vendor(), translated) {
        (Some(vendor), _) => vendor,
        (None, Some(translated)) => return succeeds(job.for_host(translated)),
        (None, None) => return Err(job.unchanged().exec()).context("cannot start flang"),
    };
    if !job.reads_fortran() {
        return succeeds(job.finishing(vendor, None)?);
    }
    let lowered = tempfile::Builder::new().suffix(".bc").tempfile()?;
    Ok(lower(&job, vendor, translated, lowered.path())?
        && succeeds(job.finishing(vendor, Some(lowered.path()))?)?)
}

fn lower(job: &Job, vendor: Vendor, translated: Option<&Path>, output: &Path) -> Result<bool> {
    let run = job.lowering(vendor, translated, output).output();
    let run = run.context("cannot start flang")?;
    if translation::lacks_kind(job, &run)
        && let Some(translated) = translation::mended(job, true)?
    {
        return succeeds(job.lowering(vendor, Some(translated.path()), output));
    }
    let errors = String::from_utf8_lossy(&run.stderr);
    let lines = errors.split_inclusive('\n');
    eprint!(
        "{}",
        String::from_iter(lines.filter(|it| !it.contains(job::LINES_ALONE)))
    );
    Ok(run.status.success())
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("lanework: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
