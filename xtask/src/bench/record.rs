//! Rows as JSON, and the recorded ones that serve the tests as budgets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Row, folder};

pub fn path() -> PathBuf {
    folder("budgets.json")
}

pub fn load() -> Result<Vec<Row>> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path())?)?);
    read().with_context(|| format!("cannot read {}", path().display()))
}

/// Writes a list with a row on each line, so that a diff shows which rows changed.
pub fn save(path: &Path, rows: &[Row]) -> Result<()> {
    let lines: Vec<_> = rows
        .iter()
        .map(serde_json::to_string)
        .collect::<Result<_, _>>()?;
    std::fs::write(path, format!("[\n{}\n]\n", lines.join(",\n")))
        .with_context(|| format!("cannot write {}", path.display()))
}
