//! Packages from conda-forge, through whichever client the machine has.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::say;

pub struct Conda(PathBuf);

impl Conda {
    pub fn find() -> Option<Self> {
        let mut clients = ["micromamba", "mamba", "conda"].into_iter();
        clients
            .find_map(|client| which::which(client).ok())
            .map(Self)
    }

    /// Makes `folder` hold just `packages`, without their dependencies.
    pub fn install(&self, folder: &Path, packages: &[&str]) -> Result<()> {
        say!(
            "installing {} from conda-forge into {}",
            packages.join(" "),
            folder.display()
        );
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        Command::new(&self.0)
            .args(["create", "--yes", "--no-deps", "--override-channels"])
            .args(["--channel", "conda-forge", "--prefix"])
            .arg(folder)
            .args(packages)
            .show()
    }
}
