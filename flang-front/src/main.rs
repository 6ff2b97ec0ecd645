//! What the flang driver runs in place of `flang -fc1`, because `flang.cfg` names our folder.
//!
//! Host code goes straight to the real front end. Device code goes there twice: to become IR that
//! no pass has touched, and then, once it is mended, to be optimized. Its README says why.

mod critical;
mod ir;
mod job;
mod kernels;
mod locals;
mod loops;
mod math;
mod sharing;

use std::os::unix::process::CommandExt;
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result};

use ir::Module;
use job::{Job, Vendor};

fn mend(text: &str, vendor: Vendor) -> Result<String> {
    let mut module = Module::parse(text)?;
    math::use_library_of(vendor, &mut module);
    module.functions.iter_mut().for_each(locals::hoist);
    kernels::give_regions_workers(&mut module, vendor)?;
    loops::mark_ordered(&mut module)?;
    loops::mark_reductions_in_regions(&mut module);
    loops::reveal_nesting(&mut module);
    module.make_convergent();
    if vendor == Vendor::Amd {
        critical::take_lanes_in_turn(&mut module)?;
    }
    Ok(critical::rename_locks(&module.to_string()))
}

fn run() -> Result<ExitCode> {
    let job = Job::new(std::env::args_os().skip(1).collect())?;
    let Some(vendor) = job.vendor() else {
        return Err(job.unchanged().exec()).context("cannot start flang");
    };
    let mended = tempfile::Builder::new().suffix(".ll").tempfile()?;
    let mut input = None;
    if job.reads_fortran() {
        let mut lower = job.lowering(vendor);
        let lowered = lower.stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let lowered = lowered.output().context("cannot start flang")?;
        if !lowered.status.success() {
            return Ok(ExitCode::FAILURE);
        }
        // LLVM escapes every byte that is not ASCII.
        std::fs::write(&mended, mend(str::from_utf8(&lowered.stdout)?, vendor)?)?;
        input = Some(mended.path());
    }
    Ok(match job.finishing(vendor, input)?.status()?.success() {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    })
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("lanework: error: {error:#}");
        ExitCode::FAILURE
    })
}
