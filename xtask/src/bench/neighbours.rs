//! Measures what a plain kernel pays for a feature that another kernel of its program uses.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::resources::Resources;
use super::{Built, Runtime, Tools, kernels, programs_in};
use crate::Arch;
use crate::suite::Program;

/// A streaming loop, a reduction across teams, and regions between sequential steps.
pub const PLAIN: [&str; 3] = ["triad", "dot", "fork_join"];

pub struct Row {
    pub feature: String,
    /// For each plain kernel, its warp instructions and its resources.
    pub costs: Vec<(u64, Resources)>,
}

/// Returns a row for the kernels alone, and one for each file in `bitcode-tests/neighbours`.
pub fn measure(tools: Tools, arch: Arch) -> Result<Vec<Row>> {
    let nothing = Program {
        name: "none".into(),
        sources: Vec::new(),
    };
    let neighbours = [vec![nothing], programs_in("neighbours")?].concat();
    let rows = neighbours.into_par_iter().map(|neighbour| {
        let costs = PLAIN.iter().map(|name| cost(tools, name, &neighbour, arch));
        Ok(Row {
            costs: costs.collect::<Result<_>>()?,
            feature: neighbour.name,
        })
    });
    rows.collect()
}

pub fn cost(tools: Tools, name: &str, neighbour: &Program, arch: Arch) -> Result<(u64, Resources)> {
    let mut program = Program::named(name)?;
    program.sources.extend_from_slice(&neighbour.sources);
    let failed = || format!("{name} fails beside {}", neighbour.name);
    let built = Built::new(tools, &program, arch, Runtime::Lanework)?.with_context(failed)?;
    let launch = built
        .run(&[kernels::SIZE], &[])?
        .ok()
        .with_context(failed)?;
    let resources = built.resources()?.remove(&launch.kernel);
    Ok((launch.warp_instructions, resources.with_context(failed)?))
}
