//! Keeps programs clear of what a GPU cannot do, and of what its back end gets wrong.

mod calls;
mod processor;
mod stack_addresses;
mod stack_atomics;
mod stack_size;
mod static_locals;
mod variable_arrays;

use crate::Pass;
use crate::ir::Module;

/// The runtime's functions of which these passes may add the first call.
pub const CALLED: &[&str] = &[static_locals::ACQUIRE, static_locals::RELEASE];

/// A pass's name, the points at which it runs, and the pass.
type Step = (&'static str, &'static [&'static str], fn(Module));

/// In the order in which they run.
const STEPS: &[Step] = &[
    ("static-locals", &["compile"], static_locals::guard),
    (
        "runtime-atomics",
        &["compile", "link"],
        stack_atomics::trust_runtime,
    ),
    ("stack-atomics", &["last"], stack_atomics::avoid),
    ("variable-arrays", &["last"], variable_arrays::place),
    ("stack-size", &["last"], stack_size::announce),
];

/// Finds `lanework-hardware<NAME>`. `compile`, `link` and `last` are all that run at that point.
pub fn named(name: &str) -> Option<Pass> {
    let chosen = STEPS
        .iter()
        .filter(|(own, points, _)| *own == name || points.contains(&name));
    let chosen: Vec<_> = chosen.map(|&(.., run)| run).collect();
    (!chosen.is_empty()).then(|| {
        Pass::new(move |module| {
            chosen.iter().for_each(|run| run(module));
            Ok(())
        })
    })
}
