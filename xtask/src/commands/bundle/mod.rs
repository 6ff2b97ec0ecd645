//! `cargo xtask bundle`

mod benchmark;
mod libraries;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::process::Run;
use crate::suite::{Build, Program};
use crate::{Arch, Kit, Target, files, say, target_dir};

const MAX_BYTES: u64 = 40 << 20;
const RUNNER: &str = include_str!("../../../assets/bundle-run");
const ENVIRONMENT: &str = include_str!("../../../assets/bundle-environment");

#[derive(clap::Args)]
pub struct Options {
    /// The GPU that the other machine has
    #[arg(long, default_value_t = Arch::SM_90)]
    arch: Arch,
    /// The folder to write: a new or empty one, or an earlier bundle [default: target/bundle]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take only the programs whose name holds this text
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    only: String,
    /// Leave LLVM 19's runtime out of the benchmark, and do not fetch it
    #[arg(long)]
    no_peer: bool,
}

pub fn bundle(options: &Options) -> Result<()> {
    let out = options
        .out
        .clone()
        .unwrap_or_else(|| target_dir().join("bundle"));
    let mut programs = Program::all()?;
    // Each would carry flang's library, which is larger than the rest of a program.
    programs.retain(|program| !program.is_fortran());
    programs.retain(|program| program.name.contains(&options.only));
    let timed = benchmark::Programs::matching(&options.only, options.arch)?;
    ensure!(
        !programs.is_empty() || !timed.is_empty(),
        "no program's name holds `{}`",
        options.only
    );
    let earlier = earlier_programs(&out)?;

    let kit = Kit::prepare(&[options.arch.target])?;
    let scratch = tempfile::tempdir()?;
    let new = scratch.path();
    libraries::gather(&kit.llvm, &new.join("lib"))?;
    add_tests(&kit, &programs, options.arch, new)?;
    files::write(&new.join("environment"), ENVIRONMENT)?;
    if !timed.is_empty() {
        timed.add(&kit, !options.no_peer, new)?;
    }

    let sizes = WalkDir::new(new)
        .into_iter()
        .map(|entry| Ok(entry?.metadata()?.len()));
    let bytes = sizes.sum::<Result<u64>>()?;
    ensure!(
        bytes < MAX_BYTES,
        "the bundle would take {} MiB: narrow it with --only",
        bytes >> 20
    );
    earlier
        .iter()
        .filter(|program| program.exists())
        .try_for_each(fs::remove_file)?;
    benchmark::remove(&out)?;
    files::copy_tree(new, &out)?;
    say!(
        "wrote {} ({} MiB); copy it to the {} machine and start `run`{} in it",
        out.display(),
        bytes.div_ceil(1 << 20),
        options.arch,
        if timed.is_empty() { "" } else { " or `bench`" }
    );
    Ok(())
}

/// Adds the conformance programs, each compressed to a quarter, and the script that runs them.
fn add_tests(kit: &Kit, programs: &[Program], arch: Arch, bundle: &Path) -> Result<()> {
    let folder = bundle.join("programs");
    fs::create_dir(&folder)?;
    let lines = programs.par_iter().map(|program| {
        say!("compiling {}", program.name);
        let mut lines = String::new();
        for build in builds(program, arch) {
            let name = format!("{}-{}", program.name, build.name);
            program.compile(kit, arch, build.flags, &folder.join(&name))?;
            Command::new("gzip").arg(folder.join(&name)).read()?;
            lines += &format!("{name}\n");
        }
        Ok(lines)
    });
    files::write(
        &bundle.join("programs.txt"),
        &lines.collect::<Result<String>>()?,
    )?;
    files::write_script(&bundle.join("run"), RUNNER)
}

/// Returns the builds of the tests that fit.
///
/// An unoptimized program is several times the size of an optimized one, and with LTO it takes
/// 3 MiB on NVIDIA. So only programs of several files keep such a build, and on NVIDIA without LTO.
fn builds(program: &Program, arch: Arch) -> Vec<Build> {
    let mut builds = program.builds(arch);
    if program.sources.len() == 1 || arch.target == Target::Nvptx {
        builds.retain(|&build| build != Build::DEBUG);
    }
    builds
}

/// Returns the programs that an earlier bundle left in `out`. Refuses a folder of other files.
fn earlier_programs(out: &Path) -> Result<Vec<PathBuf>> {
    if let Ok(list) = fs::read_to_string(out.join("programs.txt")) {
        let names = list.lines().filter(|name| !name.contains('/'));
        return Ok(names
            .map(|name| out.join(format!("programs/{name}.gz")))
            .collect());
    }
    ensure!(
        !out.exists() || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()),
        "{} exists and is not a bundle: choose another folder with --out",
        out.display()
    );
    Ok(Vec::new())
}
