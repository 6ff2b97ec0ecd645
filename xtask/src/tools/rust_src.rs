//! The source of `core`, which has no prebuilt form for our targets.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::conda::Conda;
use super::{home, place_of};
use crate::process::Run;
use crate::say;

pub const CURE: &str =
    "the source of Rust's `core` is missing: run `rustup component add rust-src`";

fn library_in(root: &Path) -> Option<PathBuf> {
    place_of("core/src/lib.rs", root, &["lib/rustlib/src/rust/library"])
}

fn rustc(argument: &str) -> Result<String> {
    let mut rustc = Command::new("rustc");
    rustc.current_dir(crate::root()).arg(argument).read()
}

/// Returns the version of rustc, and where we keep its source.
fn version_and_home() -> Result<(String, PathBuf)> {
    let version = rustc("--version")?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    Ok((version.into(), home(&format!("rust-src-{version}"))))
}

/// As `library`, but fetches nothing.
pub fn installed() -> Result<Option<PathBuf>> {
    let sysroot = PathBuf::from(rustc("--print=sysroot")?.trim_end());
    let (_, home) = version_and_home()?;
    Ok(library_in(&sysroot).or_else(|| library_in(&home)))
}

/// Returns the standard library's source folder.
pub fn library() -> Result<PathBuf> {
    // Each target is built in a thread of its own, and neither may meet half an installation.
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock();
    if let Some(library) = installed()? {
        return Ok(library);
    }

    let (version, home) = version_and_home()?;
    // conda comes first, as it leaves the user's toolchain alone.
    if let Some(conda) = Conda::find() {
        conda
            .install(&home, &[&format!("rust-src={version}")])
            .context(CURE)?;
    } else {
        say!("installing rust-src with rustup");
        let mut rustup = Command::new("rustup");
        rustup
            .current_dir(crate::root())
            .args(["component", "add", "rust-src"]);
        rustup.show().context(CURE)?;
    }
    installed()?.context(CURE)
}
