//! `cargo xtask install`

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::{Kit, files, say};

/// Lists an installation's files, so that the next one can remove those that it does not have.
const MANIFEST: &str = "lib/lanework-files.txt";

#[derive(clap::Args)]
pub struct Options {
    /// The folder to install into; other files in it are left alone
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
}

pub fn install(options: &Options) -> Result<()> {
    let prefix = std::path::absolute(&options.prefix)?;
    let kit = Kit::available()?;
    ensure!(
        !prefix.starts_with(&kit.dir),
        "{} is where Lanework is built: choose another prefix",
        kit.dir.display()
    );
    install_kit(&kit, &prefix)
        .with_context(|| format!("cannot install into {}", prefix.display()))?;
    say!(
        "installed; compile with\n  clang-22 --config={:?} -fopenmp --offload-arch=sm_90 app.c",
        prefix.join("clang.cfg")
    );
    Ok(())
}

/// Copies everything before it replaces anything, and puts the old files back if that fails.
pub(super) fn install_kit(kit: &Kit, prefix: &Path) -> Result<()> {
    fs::create_dir_all(prefix)?;
    let scratch = tempfile::tempdir_in(prefix)?;
    let [new, old] = ["new", "old"].map(|name| scratch.path().join(name));
    kit.copy_to(&new)?;
    let mut manifest = String::new();
    for entry in WalkDir::new(&new).sort_by_file_name() {
        let entry = entry?;
        let name = entry.path().strip_prefix(&new)?;
        if entry.file_type().is_dir() {
            let folder = prefix.join(name);
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        } else {
            manifest += &format!("{}\n", name.display());
        }
    }
    files::write(&new.join(MANIFEST), &manifest)?;

    let earlier = fs::read_to_string(prefix.join(MANIFEST)).unwrap_or_default();
    let stale = earlier.lines().filter(|&name| {
        let mut parts = Path::new(name).components();
        parts.all(|part| matches!(part, Component::Normal(_)))
            && prefix.join(name).is_file()
            && !new.join(name).exists()
    });
    let names: Vec<_> = stale.chain(manifest.lines()).chain([MANIFEST]).collect();
    for (done, name) in names.iter().enumerate() {
        let Err(error) = exchange(&prefix.join(name), &new.join(name), &old.join(name)) else {
            continue;
        };
        let mut undo = names[..done].iter();
        if let Err(error) = undo.try_for_each(|name| take(&old.join(name), &prefix.join(name))) {
            let kept = scratch.keep().join("old");
            say!("cannot put back the files in {}: {error}", kept.display());
        }
        return Err(error.context(format!("cannot replace {name}")));
    }
    Ok(())
}

/// Makes `file` what `new` is, and `old` what `file` was.
fn exchange(file: &Path, new: &Path, old: &Path) -> Result<()> {
    ensure!(!file.is_dir(), "a folder has that name");
    if file.symlink_metadata().is_ok() {
        fs::create_dir_all(old.with_file_name(""))?;
        fs::rename(file, old)?;
    }
    take(new, file).or_else(|error| take(old, file).and(Err(error)))
}

/// Moves `from` to `to`. If there is no `from`, there will be no `to`.
fn take(from: &Path, to: &Path) -> Result<()> {
    match [from, to].map(|path| path.symlink_metadata().is_ok()) {
        [true, _] => fs::rename(from, to)?,
        [false, true] => fs::remove_file(to)?,
        [false, false] => {}
    }
    Ok(())
}
