//! `lanework run`

use std::ffi::OsString;
use std::io::stderr;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::program::{Program, check_sources};
use crate::process::{LONG, Run};
use crate::{Arch, Device, Installation, Part, Supply, say};

#[derive(clap::Args)]
pub struct Options {
    /// C and C++ files, or Fortran files, of one program [default: an example]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The GPU to compile for, such as sm_90, gfx90a or gfx1100 [default: this machine's, else sm_90]
    #[arg(long)]
    arch: Option<Arch>,
    /// Use the simulator even if there is a GPU
    #[arg(long)]
    sim: bool,
    /// The simulator's schedule; implies --sim
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use the checked runtime, which stops at mistakes and lets debuggers list OpenMP's threads
    #[arg(long)]
    checked: bool,
    /// Flags for the compiler, which override the defaults of -O2 and LTO
    #[arg(last = true, value_name = "COMPILER_FLAGS")]
    flags: Vec<OsString>,
}

pub fn run(options: &Options, supply: &dyn Supply) -> Result<ExitCode> {
    check_sources(&options.files)?;
    let kit = Installation {
        is_checked: options.checked,
        ..supply.kit()?
    };
    let example = [kit.dir.join(Installation::EXAMPLE)];
    let files = if options.files.is_empty() {
        &example[..]
    } else {
        &options.files
    };
    let simulate = options.sim || options.seed.is_some();
    let mut device = Device::choose(&kit.llvm, options.arch, simulate);
    let (program, mut compiler) =
        Program::prepare(supply, &kit, device.arch(), files, &options.flags)?;
    if let Device::Simulator { seed, .. } = &mut device {
        *seed = options.seed;
        supply.provide(&kit, Part::Simulator)?;
    }
    program.check(compiler.stdout(stderr()).finish(LONG)?.status.success())?;

    say!("running on {device}");
    let status = device.command(&kit, &program.path).status();
    let status = status.context("cannot start the program")?;
    if let Some(signal) = status.signal() {
        say!("the program was ended by signal {signal}");
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(ExitCode::from(code.unwrap_or(1) as u8))
}
