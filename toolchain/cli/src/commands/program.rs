//! The one program that `run` and `profile` build.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::process::Run;
use crate::{Arch, Installation, Part, Supply, Target, is_fortran, is_source};

/// Fails unless one compiler can take all of `files`.
pub fn check_sources(files: &[PathBuf]) -> Result<()> {
    for file in files {
        ensure!(
            file.is_file(),
            "{} is not a file: give the path of a C, C++ or Fortran source file",
            file.display()
        );
    }
    let has_fortran = files.iter().any(|file| is_fortran(file));
    ensure!(
        !has_fortran || files.iter().all(|it| is_fortran(it) || !is_source(it)),
        "flang cannot compile C or C++: compile those files with `clang -c`, and give the objects"
    );
    Ok(())
}

/// A program in a temporary folder.
pub struct Program {
    pub folder: TempDir,
    pub path: PathBuf,
    arch: Arch,
}

impl Program {
    /// Gets what building it takes, and returns it with the command that builds it.
    pub fn prepare(
        supply: &dyn Supply,
        kit: &Installation,
        arch: Arch,
        files: &[PathBuf],
        flags: &[OsString],
    ) -> Result<(Self, Command)> {
        supply.provide(kit, Part::Target(arch.target))?;
        if files.iter().any(|file| is_fortran(file)) {
            supply.provide(kit, Part::Fortran)?;
        }
        if arch.target == Target::Nvptx && matches!(arch.name, "sm_70" | "sm_72") {
            let known = Command::new(kit.ptxas()).arg("--help").read()?;
            ensure!(
                known.contains(&format!("'{arch}'")),
                "CUDA 13 cannot assemble for {arch}: build Lanework with CUDA_PATH set to a CUDA 12 toolkit"
            );
        }
        let folder = tempfile::tempdir()?;
        let path = (folder.path()).join(files[0].file_stem().unwrap_or("program".as_ref()));
        let mut compiler = kit.compile(arch, files, flags, &path);
        compiler.stdin(Stdio::null());
        Ok((Self { folder, path, arch }, compiler))
    }

    /// Fails unless the compiler has made it.
    pub fn check(&self, has_succeeded: bool) -> Result<()> {
        ensure!(
            has_succeeded,
            "the program did not compile for {}: correct what the compiler reports above. If it names an \
             undefined `__kmpc_` or `omp_` symbol, see docs/support.md for what the runtime has",
            self.arch
        );
        ensure!(
            self.path.exists(),
            "cannot start the program: the flags must let the compiler link one (no -c, -S or -E)"
        );
        Ok(())
    }
}
