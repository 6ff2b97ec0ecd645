//! The benchmark: what it builds, what it measures, and how it reports.

mod built;
pub mod constructs;
mod figures;
mod hot_loop;
pub mod kernels;
pub mod neighbours;
pub mod record;
pub mod report;
pub mod resources;
pub mod tasks;

use std::path::PathBuf;

use anyhow::Result;

pub use built::{Built, Launch, Tools};
pub use figures::{Measure, Outcome, Row, Runtime, Setting};

use crate::suite::Program;
use crate::{Arch, root};

/// The architectures that are measured: one for each vendor.
pub const ARCHES: [Arch; 2] = [Arch::SM_90, Arch::GFX90A];

/// Returns the path of a file or folder in `bitcode-tests`.
pub(crate) fn folder(name: &str) -> PathBuf {
    root().join("bitcode-tests").join(name)
}

/// Returns the programs in a folder of `bitcode-tests`, in the order of their names.
fn programs_in(name: &str) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in std::fs::read_dir(folder(name))? {
        programs.push(Program::at(&entry?.path())?);
    }
    programs.retain(|program| !program.sources.is_empty());
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}
