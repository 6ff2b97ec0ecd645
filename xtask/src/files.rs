//! Writing files so that a reader, or an interruption, never meets half of one.

use std::fs::{self, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Has `make` create a file under a temporary name, and then gives it the name `path`.
pub fn replace(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let new = scratch.path().join("new");
        make(&new)?;
        anyhow::Ok(fs::rename(new, path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, |new| Ok(fs::write(new, text)?))
}

pub fn write_script(path: &Path, text: &str) -> Result<()> {
    replace(path, |new| {
        fs::write(new, text)?;
        Ok(fs::set_permissions(new, Permissions::from_mode(0o755))?)
    })
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    replace(to, |new| {
        fs::copy(from, new).with_context(|| format!("cannot copy {}", from.display()))?;
        Ok(())
    })
}

pub fn link(original: &Path, link: &Path) -> Result<()> {
    replace(link, |new| Ok(std::os::unix::fs::symlink(original, new)?))
}

/// Copies a folder's files into another, following links and leaving other files there alone.
pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(&target)
                .with_context(|| format!("cannot create {}", target.display()))?;
        } else {
            copy(entry.path(), &target)?;
        }
    }
    Ok(())
}

/// Runs `build` unless its `outputs` exist and no file under `inputs` has changed since it ran.
pub fn when_changed(
    stamp: &Path,
    inputs: &[PathBuf],
    outputs: &[PathBuf],
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for entry in inputs
        .iter()
        .flat_map(|input| WalkDir::new(input).sort_by_file_name())
    {
        let entry = entry?;
        let metadata = entry.metadata()?;
        (entry.path(), metadata.len(), metadata.modified()?).hash(&mut hasher);
    }
    let state = hasher.finish().to_string();
    if outputs.iter().all(|output| output.exists())
        && fs::read_to_string(stamp).is_ok_and(|stamped| stamped == state)
    {
        return Ok(());
    }
    build()?;
    write(stamp, &state)
}
