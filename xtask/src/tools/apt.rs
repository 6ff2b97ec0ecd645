//! Debian's packages.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::say;

fn apt_get() -> Result<PathBuf> {
    which::which("apt-get").context("this machine has no apt-get")
}

fn is_root() -> Result<bool> {
    Ok(fs::metadata("/proc/self")?.uid() == 0)
}

fn privileged() -> Result<Command> {
    let mut command = Command::new(if is_root()? { "env" } else { "sudo" });
    command
        .arg("DEBIAN_FRONTEND=noninteractive")
        .arg(apt_get()?);
    Ok(command)
}

fn update() -> Result<()> {
    // One unreachable source fails the update, though the others may have what we need.
    if let Err(error) = privileged()?.arg("update").show() {
        say!("warning: {error}");
    }
    Ok(())
}

/// Installs `packages` on the system.
pub fn install(packages: &[&str]) -> Result<()> {
    // apt-get fails if another is at work, as in tests that run side by side.
    fs::create_dir_all(crate::target_dir())?;
    let lock = fs::File::create(crate::target_dir().join("apt.lock"))?;
    lock.lock()?;
    let mut install = privileged()?;
    say!(
        "installing {} with {}apt-get",
        packages.join(" "),
        if is_root()? { "" } else { "sudo " }
    );
    update()?;
    install
        .args(["install", "--yes", "--no-install-recommends"])
        .args(packages)
        .show()
}

/// Adds the files of `packages`, without their dependencies, to `folder`.
pub fn unpack(packages: &[&str], folder: &Path) -> Result<()> {
    say!("unpacking {} into {}", packages.join(" "), folder.display());
    fs::create_dir_all(folder)?;
    let downloads = tempfile::tempdir()?;
    let mut download = Command::new(apt_get()?);
    download
        .current_dir(&downloads)
        .arg("download")
        .args(packages);
    if download.show().is_err() {
        update()?;
        download.show()?;
    }
    for package in fs::read_dir(&downloads)? {
        let mut dpkg = Command::new("dpkg");
        dpkg.arg("-x").arg(package?.path()).arg(folder).show()?;
    }
    Ok(())
}
