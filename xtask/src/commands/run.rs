//! `cargo xtask run`

use std::ffi::OsString;
use std::io::stderr;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use crate::bitcode::Variant;
use crate::compile::{is_fortran, is_source};
use crate::process::{LONG, Run};
use crate::tools::cuda::Cuda;
use crate::{Arch, Device, Kit, root, say};

#[derive(clap::Args)]
pub struct Options {
    /// C and C++ files, or Fortran files, of one program [default: examples/dot.c]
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

pub fn run(options: &Options) -> Result<ExitCode> {
    let example = [root().join("examples/dot.c")];
    let files = if options.files.is_empty() {
        &example[..]
    } else {
        &options.files
    };
    files.iter().try_for_each(|file| check_source(file))?;
    let has_fortran = files.iter().any(|file| is_fortran(file));
    ensure!(
        !has_fortran || files.iter().all(|it| is_fortran(it) || !is_source(it)),
        "flang cannot compile C or C++: compile those files with `clang -c`, and give the objects"
    );

    let mut kit = Kit::prepare(&[])?;
    if options.checked {
        kit.variant = Variant::Checked;
    }
    let simulate = options.sim || options.seed.is_some();
    let mut device = Device::choose(&kit.llvm, options.arch, simulate);
    kit.add(device.arch().target)?;
    if has_fortran {
        kit.add_fortran()?;
    }
    check_assembler(device.arch())?;
    if let Device::Simulator { seed, .. } = &mut device {
        *seed = options.seed;
        kit.build_simulator()?;
    }

    let scratch = tempfile::tempdir()?;
    let program = scratch
        .path()
        .join(files[0].file_stem().unwrap_or("program".as_ref()));
    let mut clang = kit.compile(device.arch(), files, &options.flags, &program);
    clang.args(device.link_flags());
    let compiled = clang.stdin(Stdio::null()).stdout(stderr()).finish(LONG)?;
    ensure!(
        compiled.status.success(),
        "the program did not compile for {}: correct what the compiler reports above. If it names an \
         undefined `__kmpc_` or `omp_` symbol, see docs/support.md for what the runtime has",
        device.arch()
    );

    say!("running on {device}");
    let status = device.command(&kit, &program).status().context(
        "cannot start the program: the flags must let the compiler link one (no -c, -S or -E)",
    )?;
    if let Some(signal) = status.signal() {
        say!("the program was ended by signal {signal}");
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(ExitCode::from(code.unwrap_or(1) as u8))
}

fn check_source(file: &Path) -> Result<()> {
    let name = file.display();
    ensure!(
        file.is_file(),
        "{name} is not a file: give the path of a C, C++ or Fortran source file"
    );
    Ok(())
}

fn check_assembler(arch: Arch) -> Result<()> {
    ensure!(
        !matches!(arch.name, "sm_70" | "sm_72") || Cuda::find()?.version()? < 13000,
        "CUDA 13 cannot assemble for {arch}: set CUDA_PATH to a CUDA 12 toolkit"
    );
    Ok(())
}
