//! Builds the programs of `programs/`, and runs them on the simulator.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use bitcode_tests::{Built, KIT};
use lanework_machine::Counters;
use xtask::Arch;
use xtask::process::Run;
use xtask::suite::Program;
use xtask::tools::Llvm;

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("programs")
        .join(name)
}

/// Compiles a freestanding kernel for an AMD GPU.
pub fn code_object(name: &str, gpu: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let image = folder.path().join("image");
    Llvm::find()?
        .tool("clang")
        .args([
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "-Wall",
            "-Werror",
        ])
        .arg(format!("-mcpu={gpu}"))
        .args(flags)
        .arg(source(name))
        .arg("-o")
        .arg(&image)
        .read()?;
    Ok(std::fs::read(image)?)
}

/// A program built for one architecture.
pub struct Simulated {
    pub built: Built,
    pub arch: Arch,
}

impl Simulated {
    pub fn build(names: &[&str], arch: Arch, flags: &[&str]) -> Result<Self> {
        let program = Program {
            name: names[0].into(),
            sources: names.iter().map(|name| source(name)).collect(),
        };
        let built = Built::new(&program, arch, flags)?;
        Ok(Self { built, arch })
    }

    /// Returns the command that runs it with the simulator's `options`.
    pub fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(KIT.simulator());
        command
            .args(["--arch", self.arch.name])
            .args(options)
            .arg(self.built.path());
        command
    }

    /// Runs it, and returns what it printed and the counters of its launches.
    pub fn count(&self, options: &[&str], arguments: &[&str]) -> Result<(String, Vec<Counters>)> {
        let file = tempfile::NamedTempFile::new()?;
        let option = format!("--counters={}", file.path().display());
        let output = self
            .command(&[options, &[&option]].concat())
            .args(arguments)
            .read()?;
        let launches = serde_json::Deserializer::from_reader(file)
            .into_iter()
            .collect::<Result<_, _>>()?;
        Ok((output, launches))
    }
}
