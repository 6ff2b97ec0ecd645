//! What flang's driver runs in place of `flang -fc1`, because `flang.cfg` names our folder.
//!
//! Host code goes straight to the real front end. Device code goes there twice. The first run only
//! lets the plugin mend it. The second links the math functions that it calls by then, optimizes
//! it, and keeps NVIDIA's as bitcode, where flang would emit PTX at once.

mod job;

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use job::Job;

fn succeeds(mut flang: Command) -> Result<bool> {
    Ok(flang.status().context("cannot start flang")?.success())
}

fn run() -> Result<bool> {
    let job = Job::new(std::env::args_os().skip(1).collect())?;
    let Some(vendor) = job.vendor() else {
        return Err(job.unchanged().exec()).context("cannot start flang");
    };
    if !job.reads_fortran() {
        return succeeds(job.finishing(vendor, None)?);
    }
    let mended = tempfile::Builder::new().suffix(".bc").tempfile()?;
    Ok(succeeds(job.lowering(vendor, mended.path()))?
        && succeeds(job.finishing(vendor, Some(mended.path()))?)?)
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
