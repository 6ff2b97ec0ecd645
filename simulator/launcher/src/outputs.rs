//! The files that the driver appends to.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::is_same_file;

/// Empties `outputs`, but none unless all can be written and are none of the `inputs`. The paths
/// become absolute, as the program may change its directory.
pub fn start(outputs: Vec<&mut PathBuf>, inputs: Vec<&Path>) -> Result<()> {
    let mut taken: Vec<_> = inputs.into_iter().map(Path::to_owned).collect();
    let mut files = Vec::new();
    for path in outputs {
        let problem = format!("cannot write {}", path.display());
        // Opening a pipe to compare it could wait for ever.
        let is_it =
            |other: &PathBuf| other.is_file() && is_same_file(&path, other).unwrap_or(false);
        ensure!(
            !path.is_file() || !taken.iter().any(is_it),
            "{problem}: the command has another use for that file"
        );
        let file = File::options().create(true).append(true).open(&path);
        let file = file.with_context(|| problem.clone())?;
        files.extend(path.is_file().then_some((file, problem)));
        *path = std::path::absolute(&path)?;
        taken.push(path.clone());
    }
    (files.into_iter()).try_for_each(|(file, problem)| file.set_len(0).context(problem))
}
