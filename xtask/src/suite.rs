//! The self-checking programs that the tests and the bundle run. Each prints `ok` and exits with 0.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanework_cli::{is_fortran, is_source};
use walkdir::WalkDir;

use crate::process::Run;
use crate::{Arch, Kit, Target, root};

/// The folders of `bitcode-tests` in which each file, or folder of files, is one program.
const FOLDERS: [&str; 4] = ["programs/c", "programs/cpp", "programs/fortran", "benches"];

/// A way to compile a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Build {
    pub name: &'static str,
    pub flags: &'static [&'static str],
}

impl Build {
    pub const DEBUG: Self = Self {
        name: "O0",
        flags: &["-O0", "-g"],
    };
    pub const O2: Self = Self {
        name: "O2",
        flags: &["-O2"],
    };
    pub const O3: Self = Self {
        name: "O3",
        flags: &["-O3"],
    };
    pub const NO_LTO: Self = Self {
        name: "O2-no-lto",
        flags: &["-O2", "-fno-offload-lto"],
    };
    pub const DEBUG_NO_LTO: Self = Self {
        name: "O0-no-lto",
        flags: &["-O0", "-g", "-fno-offload-lto"],
    };
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub sources: Vec<PathBuf>,
}

impl Program {
    pub fn all() -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for folder in FOLDERS.map(|folder| root().join("bitcode-tests").join(folder)) {
            for entry in WalkDir::new(folder)
                .min_depth(1)
                .max_depth(1)
                .sort_by_file_name()
            {
                let program = Self::at(entry?.path())?;
                programs.extend((!program.sources.is_empty()).then_some(program));
            }
        }
        Ok(programs)
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::all()?
            .into_iter()
            .find(|program| program.name == name);
        found.with_context(|| format!("there is no test program called {name}"))
    }

    /// Returns the program of a file, or of all files in a folder.
    pub fn at(path: &Path) -> Result<Self> {
        let mut sources = Vec::new();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let source = entry?.into_path();
            if is_source(&source) {
                sources.push(source);
            }
        }
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Self { name, sources })
    }

    pub fn is_fortran(&self) -> bool {
        self.sources.iter().any(|source| is_fortran(source))
    }

    /// Returns the ways in which the program is tested on `arch`.
    pub fn builds(&self, arch: Arch) -> Vec<Build> {
        let mut builds = vec![Build::DEBUG, Build::O2, Build::O3];
        // AMD code always uses LTO.
        if arch.target == Target::Nvptx && self.sources.len() > 1 {
            builds.extend([Build::NO_LTO, Build::DEBUG_NO_LTO]);
        }
        builds
    }

    /// Compiles the program, with every warning as an error.
    pub fn compile(&self, kit: &Kit, arch: Arch, flags: &[&str], output: &Path) -> Result<()> {
        let mut clang = kit.compile(arch, &self.sources, flags, output);
        // Whatever else the flags ask for lands beside the program.
        clang.current_dir(output.parent().context("the output has no folder")?);
        if !self.is_fortran() {
            // `simd` loops draw that warning, as a GPU thread has no vectors to use.
            clang.args(["-Wall", "-Wno-pass-failed"]);
        }
        clang
            .args(["-Werror", "-I"])
            .arg(root().join("bitcode-tests/programs"));
        clang
            .read()
            .with_context(|| format!("cannot compile {} for {arch}", self.name))?;
        Ok(())
    }
}
