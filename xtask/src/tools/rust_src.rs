//! The source of `core`, which has no prebuilt form for our targets.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::Conda;
use super::{home, place_of};
use crate::process::Run;
use crate::say;

fn library_in(root: &Path) -> Option<PathBuf> {
    place_of("core/src/lib.rs", root, &["lib/rustlib/src/rust/library"])
}

/// Returns the standard library's source folder.
pub fn library() -> Result<PathBuf> {
    let rustc = |argument| {
        Command::new("rustc")
            .current_dir(crate::root())
            .arg(argument)
            .read()
    };
    let sysroot = PathBuf::from(rustc("--print=sysroot")?.trim_end());
    let version = rustc("--version")?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let home = home(&format!("rust-src-{version}"));
    let find = || library_in(&sysroot).or_else(|| library_in(&home));
    if let Some(library) = find() {
        return Ok(library);
    }

    // conda comes first, as it leaves the user's toolchain alone.
    let cure = "the source of Rust's `core` is missing: run `rustup component add rust-src`";
    if let Some(conda) = Conda::find() {
        conda
            .install(&home, &[&format!("rust-src={version}")])
            .context(cure)?;
    } else {
        say!("installing rust-src with rustup");
        let mut rustup = Command::new("rustup");
        rustup
            .current_dir(crate::root())
            .args(["component", "add", "rust-src"]);
        rustup.show().context(cure)?;
    }
    find().context(cure)
}
