//! Changes to flang's own IR, for what is lost by the time that it is LLVM's. Each file is one.
//!
//! A mend returns true if it has changed the module.

mod concurrent;
mod copyprivate;
mod counters;
mod maps;
mod schedules;
mod sections;
mod threadprivate;
mod updates;

use anyhow::{Error, Result, anyhow};

use crate::mlir::Operation;

/// Mends the module of either side. The two must agree on how each variable is mapped.
pub fn all(module: Operation, is_for_device: bool) -> Result<bool> {
    let is_changed = if is_for_device {
        concurrent::complete(module)
            | counters::keep_last(module)
            | schedules::tell(module)
            | threadprivate::mark(module)
    } else {
        copyprivate::refuse(module)?;
        sections::measure(module) | updates::split(module)
    };
    Ok(maps::correct(module) || is_changed)
}

/// Returns the error that stops a build because the construct at `place` cannot be made right.
fn refusal(place: Operation, problem: &str, way_round: &str) -> Error {
    anyhow!(
        "{}: {problem}. {way_round}",
        line(&place.location().to_string())
    )
}

/// Returns `FILE:LINE` for the first `"FILE":LINE:COLUMN` in `text`.
pub fn line(text: &str) -> String {
    let mut parts = text.split('"').skip(1);
    let (file, rest) = (parts.next(), parts.next().unwrap_or_default());
    let line = rest.split(':').nth(1).unwrap_or_default();
    format!("{}:{line}", file.unwrap_or_default())
}

/// An `omp.map.info`: how one variable, or one part of it, goes to the device.
#[derive(Clone, Copy)]
struct Map(Operation);

impl Map {
    /// The group of operands that has an `omp.map.bounds` for each dimension.
    const BOUNDS: usize = 3;

    /// The places of the operands of an `omp.map.bounds`. The first two count from 0.
    const FIRST: usize = 0;
    const LAST: usize = 1;
    const EXTENT: usize = 2;
    const ORIGIN: usize = 4;

    fn bounds(self) -> Vec<Operation> {
        let bounds = self.0.groups().swap_remove(Self::BOUNDS);
        let sources = bounds.into_iter().filter_map(|it| it.source());
        sources.filter(|it| it.operands().len() == 5).collect()
    }

    fn has(self, flag: &str) -> bool {
        let flags = self.0.get("map_type").map(|it| it.to_string());
        flags.is_some_and(|all| all.split([' ', '|', '>']).any(|it| it == flag))
    }
}
