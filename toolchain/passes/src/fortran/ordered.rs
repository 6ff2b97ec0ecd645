//! Gives a loop that holds an `ordered` construct to the runtime's function for those.
//!
//! flang emits `do ordered` as a plain loop, in which no thread would pass the turn on.

use std::collections::HashSet;

use anyhow::Result;

use crate::ir::Module;
use crate::openmp::{loop_body, reach, redirect, refusal};

pub fn mark_loops(module: Module) -> Result<()> {
    let Some(ordered) = module.function("__kmpc_ordered") else {
        return Ok(());
    };
    let mut in_loops = HashSet::new();
    for width in ["4u", "8u"] {
        for call in module.calls_of(&format!("__kmpc_for_static_loop_{width}")) {
            let inside = loop_body(call).map(reach).unwrap_or_default();
            if inside.contains(&ordered) {
                redirect(call, &format!("__lanework_ordered_loop_{width}"));
                in_loops.extend(inside);
            }
        }
    }
    match ordered
        .callers()
        .into_iter()
        .find(|it| !in_loops.contains(&it.function()))
    {
        None => Ok(()),
        Some(orphan) => Err(refusal(
            *orphan,
            "this `ordered` construct has its `do` construct in another file",
            "On the device the two must be in one file",
        )),
    }
}
