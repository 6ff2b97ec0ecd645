//! Starts a program with a simulated driver in place of the vendor's.

mod images;
mod outputs;

use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use lanework_debugger::Requests;
use lanework_machine::{Arch, FAILURE_STATUS, Options, Suppression};

/// The libraries in which libomp looks for a tool. It takes only one.
const TOOLS: &str = "OMP_TOOL_LIBRARIES";

/// Runs an OpenMP offload program on a simulated GPU, and checks its device code
#[derive(Parser)]
#[command(name = "lanework-sim", version)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    /// Read what to suppress from FILE, one KIND:PLACE on each line
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
    #[command(flatten)]
    requests: Requests,
    /// The program, then its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// The `lib` folder of the kit that this program is in.
fn libraries() -> Result<PathBuf> {
    let launcher = env::current_exe().context("cannot find where lanework-sim is")?;
    let kit = launcher.ancestors().nth(2).unwrap_or(Path::new("/"));
    Ok(kit.join("lib"))
}

fn read_suppressions(path: &Path) -> Result<Vec<Suppression>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let lines = text.lines().map(str::trim).zip(1..);
    let entries = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let parse = |(line, number): (&str, u32)| {
        line.parse()
            .map_err(|why| anyhow!("{name}:{number}: {why}"))
    };
    entries.map(parse).collect()
}

/// The driver's folder, and its name.
fn find_driver(arch: Arch) -> Result<(PathBuf, &'static str)> {
    let (vendor, name) = match arch {
        Arch::Sm(_) => ("cuda", "libcuda.so"),
        Arch::Gfx90a | Arch::Gfx1100 => ("hsa", "libhsa-runtime64.so"),
    };
    let folder = libraries()?.join("sim").join(vendor);
    let path = folder.join(name);
    ensure!(
        path.is_file(),
        "the driver {} is missing; `cargo xtask install` puts it beside lanework-sim",
        path.display()
    );
    ensure!(
        !folder.to_string_lossy().contains([':', ';']),
        "the dynamic loader cannot search {}, as the path has a colon or a semicolon",
        folder.display()
    );
    Ok((folder, name))
}

/// Puts `first` at the front of a list that an environment variable holds.
fn prepend(command: &mut Command, variable: &str, first: impl Into<OsString>) {
    let mut list = first.into();
    if let Some(rest) = env::var_os(variable).filter(|rest| !rest.is_empty()) {
        list.extend([":".into(), rest]);
    }
    command.env(variable, list);
}

fn find_program(name: &Path) -> Result<PathBuf> {
    if name.is_file() {
        return Ok(std::path::absolute(name)?);
    }
    which::which(name)
        .ok()
        .with_context(|| format!("cannot find the program {}", name.display()))
}

fn run(
    Arguments {
        mut options,
        suppressions,
        mut requests,
        command,
    }: Arguments,
) -> Result<Infallible> {
    let (name, arguments) = command.split_first().context("no program was given")?;
    let program = find_program(name.as_ref())?;
    let traits = images::check(&program, options.arch)?;
    options.unified_memory |= traits.requires_unified_memory;
    ensure!(
        !options.unified_memory || options.arch != Arch::Gfx1100,
        "gfx1100 has no unified shared memory: use gfx90a or an NVIDIA GPU"
    );
    ensure!(
        !options.split_warps || matches!(options.arch, Arch::Sm(_)),
        "--split-warps is for NVIDIA only: the lanes of an AMD warp do run in lockstep"
    );
    if let Some(path) = &suppressions {
        options.suppress.extend(read_suppressions(path)?);
    }
    let (folder, driver) = find_driver(options.arch)?;
    let words = arguments.iter().map(Path::new);
    let inputs = words.chain([&*program]).chain(suppressions.as_deref());
    let outputs = [
        &mut options.counters,
        &mut options.profile,
        &mut requests.answers,
    ];
    outputs::start(outputs.into_iter().flatten().collect(), inputs.collect())?;
    options.follows_tasks = !options.no_checks && env::var_os(TOOLS).is_none_or(|it| it.is_empty());
    requests.library = libraries()?.join("libompd_lanework.so");

    let mut command = Command::new(&program);
    command
        .arg0(name)
        .args(arguments)
        .env(Options::VARIABLE, options.encode()?)
        .env(Requests::VARIABLE, requests.encode()?)
        .env("OMP_TARGET_OFFLOAD", "MANDATORY")
        // Pooling small buffers would hide their overruns.
        .env("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0")
        // Only real drivers read these, and then offer no GPU that could take the work.
        .env("CUDA_VISIBLE_DEVICES", "-1")
        .env("ROCR_VISIBLE_DEVICES", "-1");
    if options.follows_tasks {
        command.env(TOOLS, driver);
    }
    prepend(&mut command, "LD_LIBRARY_PATH", folder);
    if traits.has_debug_information {
        // The driver then sees the names of mapped variables. A path here could have no spaces.
        prepend(&mut command, "LD_PRELOAD", driver);
    }
    Err(command.exec()).with_context(|| format!("cannot run {}", program.display()))
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse());
    eprintln!("lanework-sim: {error:#}");
    ExitCode::from(FAILURE_STATUS as u8)
}
