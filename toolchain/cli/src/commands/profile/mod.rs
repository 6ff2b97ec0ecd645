//! `lanework profile`: builds a program, has the simulator count its work, and explains the counts.

mod advice;
mod callgrind;
mod model;
mod remarks;
mod text;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufReader, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use same_file::is_same_file;

use self::model::Profile;
use super::program::{Program, check_sources};
use crate::process::{LONG, Run};
use crate::{Arch, Part, Supply};

/// The user's flags come after these.
const FLAGS: [&str; 3] = [
    "-gline-tables-only",
    "-Rpass=lanework",
    "-Rpass-missed=lanework",
];

#[derive(clap::Args)]
pub struct Options {
    /// C and C++ files, or Fortran files, of one program
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The GPU to simulate: sm_70 or later, gfx90a or gfx1100
    #[arg(long, default_value = "sm_90")]
    arch: Arch,
    /// An argument for the program; may be repeated
    #[arg(long = "arg", value_name = "ARGUMENT", allow_hyphen_values = true)]
    arguments: Vec<OsString>,
    /// How many source lines to show for each kernel
    #[arg(long, value_name = "N", default_value_t = 5)]
    lines: usize,
    /// Write the whole profile as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the counts in Callgrind's format, which KCachegrind draws
    #[arg(long, value_name = "FILE")]
    callgrind: Option<PathBuf>,
    /// An option for the simulator, as in --sim-option=--devices=2; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sim_option: Vec<OsString>,
    /// Flags for the compiler, which override the defaults of -O2 and LTO
    #[arg(last = true, value_name = "COMPILER_FLAGS")]
    flags: Vec<OsString>,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Better now than after the run. No file is emptied yet.
fn check_outputs(options: &Options) -> Result<()> {
    let mut taken: Vec<_> = options.files.iter().collect();
    for path in options.json.iter().chain(&options.callgrind) {
        let is_it = |other: &&PathBuf| is_same_file(path, other).unwrap_or(false);
        ensure!(
            !(path.is_file() && taken.iter().any(is_it)),
            "{}: the command has another use for that file",
            cannot_write(path)
        );
        let opened = File::options().create(true).append(true).open(path);
        opened.with_context(|| cannot_write(path))?;
        taken.push(path);
    }
    Ok(())
}

pub fn profile(options: &Options, supply: &dyn Supply) -> Result<()> {
    check_sources(&options.files)?;
    check_outputs(options)?;
    let (kit, arch) = (supply.kit()?, options.arch);
    let flags = [&FLAGS.map(OsString::from), &options.flags[..]].concat();
    let (program, mut compiler) = Program::prepare(supply, &kit, arch, &options.files, &flags)?;
    supply.provide(&kit, Part::Simulator)?;
    // NVIDIA's linker writes remarks to standard error, and AMD's to standard output.
    let compiled = (compiler.stdout(Stdio::piped()).stderr(Stdio::piped())).finish(LONG)?;
    let messages = [compiled.stderr, compiled.stdout].concat();
    let messages = String::from_utf8_lossy(&messages);
    let (remarks, rest) = remarks::split(&messages);
    eprint!("{rest}");
    program.check(compiled.status.success())?;

    let counts = tempfile::NamedTempFile::new_in(&program.folder)?;
    let mut simulator = Command::new(kit.simulator());
    simulator.args(["--arch", arch.name, "--no-checks", "--profile"]);
    simulator.arg(counts.path()).args(&options.sim_option);
    simulator.arg(&program.path).args(&options.arguments);
    let status = simulator.stdout(stderr()).status();
    let status = status.context("cannot start the simulator")?;
    let kernels = serde_json::Deserializer::from_reader(BufReader::new(counts)).into_iter();
    let kernels: Vec<_> = kernels
        .collect::<Result<_, _>>()
        .context("cannot read the simulator's counts")?;
    ensure!(
        !kernels.is_empty(),
        "there is no profile, as the program ran no kernel or did not end normally ({status})"
    );

    let libraries = [Path::new("/usr/include"), &kit.llvm.path(""), &kit.dir];
    let profile = Profile::new(arch, kernels, &remarks, &libraries);
    if let Some(path) = &options.json {
        let json = serde_json::to_string_pretty(&profile)? + "\n";
        fs::write(path, json).with_context(|| cannot_write(path))?;
    }
    if let Some(path) = &options.callgrind {
        let text = callgrind::Callgrind(&profile).to_string();
        fs::write(path, text).with_context(|| cannot_write(path))?;
    }
    let text = text::Text(&profile, options.lines);
    write!(stdout(), "{text}").context("cannot print the profile")?;
    ensure!(status.success(), "the program failed ({status})");
    Ok(())
}
