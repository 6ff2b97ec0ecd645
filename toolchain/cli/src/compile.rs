//! The command that builds a user's program.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::{Arch, Installation};

impl Installation {
    /// Returns the command that compiles and links `sources` into `program`.
    ///
    /// The defaults are `-O2` and LTO. `flags` come after them, and so override them.
    pub fn compile(
        &self,
        arch: Arch,
        sources: &[impl AsRef<Path>],
        flags: &[impl AsRef<OsStr>],
        program: &Path,
    ) -> Command {
        if sources.iter().any(|source| is_fortran(source.as_ref())) {
            let mut flang = self.llvm.tool("flang");
            flang.arg("--config").arg(self.flang_config());
            flang.args(["-O2", "-fopenmp", "-fuse-ld=lld"]);
            flang.arg(format!("--offload-arch={arch}"));
            // The files of modules go beside the program, unless the flags name a folder.
            let names_folder = |flag: &OsStr| {
                let flag = flag.to_string_lossy();
                flag.starts_with("-J") || flag.starts_with("-module-dir")
            };
            if !flags.iter().any(|flag| names_folder(flag.as_ref())) {
                flang.arg("-module-dir").arg(program.with_file_name("."));
            }
            flang.args(sources.iter().map(AsRef::as_ref)).args(flags);
            flang.arg("-o").arg(program);
            return flang;
        }
        let triple = arch.target.triple();
        let mut clang = self.llvm.tool("clang");
        clang
            .arg("--config")
            .arg(self.config())
            .args(["-O2", "-fopenmp"]);
        // GNU ld would spend a second on reading the libraries that libomptarget needs.
        clang.arg("-fuse-ld=lld");
        clang.arg(format!("-fopenmp-targets={triple}"));
        clang
            .arg(format!("-Xopenmp-target={triple}"))
            .arg(format!("-march={arch}"));
        clang
            .args(sources.iter().map(AsRef::as_ref))
            .args(flags)
            .arg("-lm");
        // clang picks each file's language by its name, but links C++ only if called as clang++.
        if sources.iter().any(|source| is_cpp(source.as_ref())) {
            clang.arg("-lstdc++");
        }
        clang.arg("-o").arg(program);
        clang
    }
}

/// Whether `file` is in a language that [`Installation::compile`] takes.
pub fn is_source(file: &Path) -> bool {
    is_fortran(file) || is_cpp(file) || file.extension().is_some_and(|extension| extension == "c")
}

pub fn is_fortran(file: &Path) -> bool {
    let extension = file.extension().and_then(OsStr::to_str);
    matches!(
        extension.map(str::to_lowercase).as_deref(),
        Some("f" | "for" | "f90" | "f95" | "f03" | "f08")
    )
}

fn is_cpp(source: &Path) -> bool {
    let extension = source.extension().and_then(OsStr::to_str);
    matches!(
        extension,
        Some("cpp" | "cc" | "cxx" | "c++" | "cp" | "C" | "CPP" | "CC" | "CXX")
    )
}
