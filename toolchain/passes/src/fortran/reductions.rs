//! Gives a teams reduction that stands inside a region to the runtime's function for those.
//!
//! For `distribute parallel do`, flang reduces across the teams before it leaves the region.

use std::collections::HashSet;

use crate::ir::Module;
use crate::openmp::{Region, TEAMS_REDUCE, reach, redirect};

pub fn mark_in_regions(module: Module) {
    let bodies = Region::all(module).into_iter().filter_map(Region::body);
    let inside: HashSet<_> = bodies.flat_map(reach).collect();
    for reduction in module.calls_of(TEAMS_REDUCE) {
        if inside.contains(&reduction.function()) {
            redirect(reduction, "__lanework_teams_reduce_in_region");
        }
    }
}
