//! Finds the tools that the build needs, and installs those that are missing.

mod apt;
mod conda;
pub mod cuda;
mod llvm;
mod peer;
pub mod python;
pub mod rocm;
pub mod rust_src;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use llvm::Llvm;
pub use peer::Peer;

/// Returns a program that only the tests use, which Debian's `packages` provide if it is missing.
pub fn program(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let _lock = crate::kit::lock()?;
    which::which(name).or_else(|_| {
        let cure = format!(
            "{name} is missing: install it (on Debian: {})",
            packages.join(" ")
        );
        apt::install(packages).context(cure.clone())?;
        which::which(name).context(cure)
    })
}

/// Returns NVIDIA's disassembler, which only the benchmark uses.
pub fn nvdisasm() -> Result<PathBuf> {
    let (_lock, folder) = (crate::kit::lock()?, home("nvdisasm"));
    let own = folder.join("bin/nvdisasm");
    which::which("nvdisasm").or_else(|_| {
        if !own.exists() {
            let conda =
                conda::Conda::find().context("nvdisasm is missing: install it, or micromamba")?;
            conda.install(&folder, &["cuda-nvdisasm=13.0"])?;
        }
        Ok(own)
    })
}

/// Returns the folder in which the tool `name` is kept if we install it.
fn home(name: &str) -> PathBuf {
    crate::target_dir().join("tools").join(name)
}

/// Returns the folder that an environment variable names.
fn chosen_by(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty())?;
    std::path::absolute(value).ok()
}

/// Returns the first of `places` under `root` that holds `file`.
fn place_of(file: &str, root: &Path, places: &[&str]) -> Option<PathBuf> {
    places
        .iter()
        .map(|place| root.join(place))
        .find(|place| place.join(file).is_file())
}
