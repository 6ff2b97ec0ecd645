//! `cargo xtask bundle`

mod libraries;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::suite::{Build, Program};
use crate::{Arch, Kit, Target, files, say, target_dir};

const MAX_BYTES: u64 = 40 << 20;
const RUNNER: &str = include_str!("../../../assets/bundle-run");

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
}

pub fn bundle(options: &Options) -> Result<()> {
    let out = options
        .out
        .clone()
        .unwrap_or_else(|| target_dir().join("bundle"));
    let mut programs = Program::all()?;
    programs.retain(|program| program.name.contains(&options.only));
    ensure!(
        !programs.is_empty(),
        "no program's name holds `{}`",
        options.only
    );
    let earlier = earlier_programs(&out)?;

    let kit = Kit::prepare(&[options.arch.target])?;
    let scratch = tempfile::tempdir()?;
    let new = scratch.path();
    libraries::gather(&kit.llvm, &new.join("lib"))?;
    fs::create_dir(new.join("programs"))?;
    let mut list = String::new();
    for (index, program) in programs.iter().enumerate() {
        say!(
            "[{}/{}] compiling {}",
            index + 1,
            programs.len(),
            program.name
        );
        for build in builds(program, options.arch) {
            let name = format!("{}-{}", program.name, build.name);
            program.compile(
                &kit,
                options.arch,
                build.flags,
                &new.join("programs").join(&name),
            )?;
            list += &format!("{name}\n");
        }
    }
    files::write(&new.join("programs.txt"), &list)?;
    files::write_script(&new.join("run"), RUNNER)?;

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
    files::copy_tree(new, &out)?;
    say!(
        "wrote {} ({} MiB); copy it to the {} machine and start `run` in it",
        out.display(),
        bytes.div_ceil(1 << 20),
        options.arch
    );
    Ok(())
}

/// Returns the builds of the tests, but for the one that would not fit.
///
/// At `-O0`, LTO keeps the code to call a region of any size, which takes 3 MiB on NVIDIA. So only
/// a program that is tested both with and without LTO keeps it, and its debug information.
fn builds(program: &Program, arch: Arch) -> Vec<Build> {
    let mut builds = program.builds(arch);
    if arch.target == Target::Nvptx && !builds.contains(&Build::DEBUG_NO_LTO) {
        builds.retain(|&build| build != Build::DEBUG);
        builds.push(Build {
            name: "O0-no-lto",
            flags: &["-O0", "-fno-offload-lto"],
        });
    }
    builds
}

/// Returns the programs that an earlier bundle left in `out`. Refuses a folder of other files.
fn earlier_programs(out: &Path) -> Result<Vec<PathBuf>> {
    if let Ok(list) = fs::read_to_string(out.join("programs.txt")) {
        let names = list.lines().filter(|name| !name.contains('/'));
        return Ok(names.map(|name| out.join("programs").join(name)).collect());
    }
    ensure!(
        !out.exists() || fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none()),
        "{} exists and is not a bundle: choose another folder with --out",
        out.display()
    );
    Ok(Vec::new())
}
