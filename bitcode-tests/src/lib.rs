//! What the tests of the bitcode share.

pub mod faults;
pub mod generator;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use xtask::bitcode::Variant;
use xtask::process::Run;
use xtask::suite::Program;
use xtask::{Arch, Kit};

/// The built runtime and simulator.
pub static KIT: LazyLock<Kit> = LazyLock::new(|| Kit::complete().expect("the kit builds"));

/// A test program, compiled into a folder of its own.
pub struct Built {
    folder: TempDir,
    arch: Arch,
}

impl Built {
    pub fn new(program: &Program, arch: Arch, flags: &[&str]) -> Result<Self> {
        Self::with(Variant::Normal, program, arch, flags)
    }

    pub fn with(variant: Variant, program: &Program, arch: Arch, flags: &[&str]) -> Result<Self> {
        let built = Self {
            folder: tempfile::tempdir()?,
            arch,
        };
        program.compile(&KIT.with(variant), arch, flags, &built.path())?;
        Ok(built)
    }

    pub fn named(name: &str, arch: Arch, flags: &[&str]) -> Result<Self> {
        Self::new(&Program::named(name)?, arch, flags)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    /// Returns the command that runs it on the simulator, with those `options` of the simulator's.
    pub fn simulate(&self, options: &[&str]) -> Command {
        let mut command = KIT.schedule(self.arch, 0);
        command.args(options).arg(self.path());
        command
    }

    /// Returns the device code as the optimizer left it. The link needs `-Wl,--save-temps`.
    pub fn linked_ir(&self) -> Result<String> {
        let mut dis = KIT.llvm.tool("llvm-dis");
        dis.arg(self.temporary(".precodegen.bc")?);
        dis.args(["-o", "-"]).read()
    }

    /// Returns the file that `-Wl,--save-temps` left with this ending.
    pub fn temporary(&self, ending: &str) -> Result<PathBuf> {
        for entry in std::fs::read_dir(self.folder.path())? {
            let path = entry?.path();
            if path.to_string_lossy().ends_with(ending) {
                return Ok(path);
            }
        }
        anyhow::bail!("the link left no *{ending}")
    }
}

/// Runs a self-checking program, which must print `ok` and nothing else, on either stream.
pub fn expect_ok(command: &mut Command) -> Result<()> {
    let output = command.capture()?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    let passed = output.status.success() && out == "ok\n" && errors.is_empty();
    ensure!(
        passed,
        "{command:?} ended with {}:\n{out}{errors}",
        output.status
    );
    Ok(())
}

/// Runs a command that must fail, and returns its standard error.
pub fn expect_failure(command: &mut Command) -> Result<String> {
    let output = command.capture()?;
    ensure!(!output.status.success(), "{command:?} succeeded");
    Ok(String::from_utf8_lossy(&output.stderr).into_owned())
}
