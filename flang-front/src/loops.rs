//! What flang knows of a loop, and does not tell the runtime or OpenMPOpt.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::ir::{Call, Function, Module};

pub const PARALLEL: &str = "@__kmpc_parallel_60";
/// Which of its arguments is the region.
pub const REGION: usize = 5;

const ORDERED: &str = "@__kmpc_ordered";

/// How the names start of functions that are known to hold no region.
const LIBRARIES: &str = "@llvm. @__kmpc_ @__lanework_ @omp_ @lanework_ @_FortranA @__nv_ @__ocml_ \
    @__div @__mul";

/// Returns the body of the loop that `call` runs, if it runs one.
pub fn body<'a>(call: &Call<'a>) -> Option<&'a str> {
    let is_loop = call.callee.starts_with("@__kmpc_") && call.callee.contains("_static_loop_");
    is_loop.then(|| call.value(1))
}

fn calls(module: &Module) -> impl Iterator<Item = Call<'_>> {
    module.functions.iter().flat_map(Function::calls)
}

/// Gives the loops that hold an `ordered` construct to the runtime's function for those.
pub fn mark_ordered(module: &mut Module) -> Result<()> {
    let (mut bodies, mut inside) = (BTreeSet::new(), BTreeSet::new());
    for call in calls(module).filter(|call| call.callee.starts_with("@__kmpc_for_")) {
        let Some(body) = body(&call) else { continue };
        let reach = module.reach(body);
        if reach.contains(ORDERED) {
            bodies.insert(body.to_owned());
            inside.extend(reach);
        }
    }
    let mut outside = (module.functions.iter()).filter(|it| !inside.contains(&it.name));
    if let Some(orphan) = outside.find(|it| it.calls().any(|call| call.callee == ORDERED)) {
        bail!(
            "{} has an `ordered` construct, but its `do` construct is not in this file: on the \
             device the two must be in one",
            &orphan.name[1..]
        );
    }
    for width in ["4u", "8u"] {
        module.redirect(
            &format!("@__kmpc_for_static_loop_{width}"),
            &format!("@__lanework_ordered_loop_{width}"),
            |_, call| bodies.contains(call.value(1)),
        );
    }
    Ok(())
}

/// For `distribute parallel do`, flang reduces across the teams before it leaves the region.
pub fn mark_reductions_in_regions(module: &mut Module) {
    let regions = calls(module).filter(|call| call.callee == PARALLEL);
    let inside: BTreeSet<_> = regions
        .flat_map(|call| module.reach(call.value(REGION)))
        .collect();
    module.redirect(
        "@__kmpc_nvptx_teams_reduce_nowait_v2",
        "@__lanework_teams_reduce_in_region",
        |caller, _| inside.contains(caller),
    );
}

/// Returns true if `function` may start `depth` regions, one inside the other.
fn may_nest(module: &Module, function: &str, depth: u32) -> bool {
    module.reach(function).iter().any(|name| {
        let Some(function) = module.function(name) else {
            let is_known = LIBRARIES.split(' ').any(|start| name.starts_with(start));
            return !is_known && name != "@malloc" && name != "@free";
        };
        let mut regions = function.calls().filter(|call| call.callee == PARALLEL);
        regions.any(|call| depth == 1 || may_nest(module, call.value(REGION), depth - 1))
    })
}

/// OpenMPOpt does not look into the body of a loop, and would tell the runtime that no regions
/// nest. Before a loop in which they may, this adds an empty region that it cannot see through.
pub fn reveal_nesting(module: &mut Module) {
    let hides = |call: &Call| {
        let is_outside = call.callee.starts_with("@__kmpc_distribute_static_");
        body(call).is_some_and(|body| may_nest(module, body, 1 + u32::from(is_outside)))
    };
    let mut places = Vec::new();
    for (index, function) in module.functions.iter().enumerate() {
        for (at, line) in function.body.iter().enumerate().rev() {
            if let Some(call) = Call::parse(line).filter(hides) {
                places.push((index, at, call.arguments[0].to_owned()));
            }
        }
    }
    for (index, at, location) in places {
        let region = format!(
            "  call void {PARALLEL}({location}, i32 0, i32 1, i32 -1, i32 -1, ptr @lanework.opaque, \
             ptr null, ptr null, i64 0, i32 0)"
        );
        module.functions[index].body.insert(at, region);
        module.declare(&format!(
            "void {PARALLEL}(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)"
        ));
        module.define(
            "define internal void @lanework.opaque(ptr %thread, ptr %bound) {\n  \
             call void asm sideeffect \"\", \"\"()\n  ret void\n}",
        );
    }
}
