//! Where a command gets its kit. An installation has it ready, and a checkout builds what is needed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::commands::doctor::{self, Findings};
use crate::{Arch, Installation, Llvm, Target};

#[derive(Clone, Copy)]
pub enum Part {
    /// The runtime, and the vendor's tools.
    Target(Target),
    Fortran,
    Simulator,
}

/// Another compiler and runtime, to be tested in Lanework's place.
pub trait StandIn: Sync {
    fn compile(&self, arch: Arch, sources: &[PathBuf], program: &Path) -> Command;
    fn library_path(&self) -> OsString;
}

pub trait Supply {
    fn kit(&self) -> Result<Installation>;

    /// Makes sure that `kit` has `part`.
    fn provide(&self, kit: &Installation, part: Part) -> Result<()>;

    /// Says what is there, and changes nothing. `llvm` is absent if clang is.
    fn examine(&self, llvm: Option<&Llvm>) -> Findings;

    fn stand_in(&self, _targets: &[Target]) -> Result<Option<Box<dyn StandIn>>> {
        Ok(None)
    }
}

/// The installation that this program is in.
pub struct Installed(PathBuf);

const CURE: &str = "install Lanework again, or unpack its archive again";

impl Installed {
    pub fn here() -> Result<Self> {
        let program = std::env::current_exe().context("cannot find where lanework is")?;
        let dir = program.ancestors().nth(2).unwrap_or(Path::new("/"));
        Ok(Self(dir.to_owned()))
    }

    /// Returns the first of the files, if all are there.
    fn having(&self, files: &[&str]) -> Result<String> {
        for file in files.iter().map(|file| self.0.join(file)) {
            ensure!(file.exists(), "{} is missing: {CURE}", file.display());
        }
        Ok(self.0.join(files[0]).display().to_string())
    }

    fn find(&self, part: Part) -> Result<String> {
        self.having(match part {
            Part::Target(Target::Nvptx) => &[
                Installation::PTXAS,
                "lib/nvptx64-nvidia-cuda/libompdevice.a",
            ],
            Part::Target(Target::Amdgcn) => {
                &["vendor/rocm", "lib/amdgcn-amd-amdhsa/libompdevice.a"]
            }
            Part::Fortran => &["flang.cfg", "libexec/flang/flang"],
            Part::Simulator => &[Installation::SIMULATOR, "lib/sim/cuda", "lib/sim/hsa"],
        })
    }
}

impl Supply for Installed {
    fn kit(&self) -> Result<Installation> {
        self.having(&["clang.cfg", Installation::PLUGIN])?;
        Ok(Installation {
            dir: self.0.clone(),
            llvm: Llvm::installed()?,
            is_checked: false,
        })
    }

    fn provide(&self, kit: &Installation, part: Part) -> Result<()> {
        if let Part::Fortran = part {
            kit.llvm.check(&[Llvm::FLANG])?;
        }
        self.find(part).map(drop)
    }

    fn examine(&self, llvm: Option<&Llvm>) -> Findings {
        let plugin = |llvm| {
            self.having(&[Installation::PLUGIN])?;
            doctor::load_plugin(llvm, &self.0.join(Installation::PLUGIN), CURE)
        };
        let mut needed = Vec::from_iter(llvm.map(|llvm| ("plugin", plugin(llvm))));
        // clang takes the paths in the file from the folder in which it was named.
        let use_it =
            |path| format!("{path}; in place of a link to it, write a file that holds @\"{path}\"");
        needed.push((
            "flags",
            self.having(&["clang.cfg", "runtime.cfg"]).map(use_it),
        ));
        needed.push(("simulator", self.find(Part::Simulator)));
        Findings {
            needed,
            cuda: self.find(Part::Target(Target::Nvptx)),
            rocm: self.find(Part::Target(Target::Amdgcn)),
            cure: "the lines above say how to get it",
        }
    }
}
