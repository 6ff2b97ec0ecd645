//! Keeps the tables and the plot of `docs/performance.md` up to date.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{plot, tables};
use crate::bench::Row;
use crate::root;

const END: &str = "<!-- end -->";

pub fn path() -> PathBuf {
    root().join("docs/performance.md")
}

/// Rewrites the table of the kernels, and the `others` by their names.
pub fn refresh(rows: &[Row], others: Vec<(&str, String)>) -> Result<()> {
    let mut page = fs::read_to_string(path())?;
    for (name, table) in [("headline", tables::headline(rows))]
        .into_iter()
        .chain(others)
    {
        let start = format!("<!-- {name} -->");
        let parts = page.split_once(&start);
        let (before, after) = parts
            .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)))
            .with_context(|| format!("{} lacks `{start}` or its `{END}`", path().display()))?;
        page = format!("{before}{start}\n{table}\n{END}{after}");
    }
    fs::write(path().with_extension("svg"), plot::svg(rows)?)?;
    Ok(fs::write(path(), page)?)
}
