//! Keeps programs clear of what a GPU cannot do, and of what its back end gets wrong.

mod arithmetic;
mod branches;
mod calls;
mod division;
mod early_loads;
mod features;
mod lockstep;
mod processor;
mod runtime_atomics;
mod sign_shifts;
mod stack_addresses;
mod stack_atomics;
mod stack_size;
mod static_locals;
mod user_fences;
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
        runtime_atomics::tag,
    ),
    ("spins", &["link"], lockstep::spins::mark),
    ("turns", &["link"], lockstep::turns::arrange),
    ("stack-atomics", &["last"], stack_atomics::avoid),
    ("variable-arrays", &["last"], variable_arrays::place),
    ("stack-size", &["last"], stack_size::announce),
    ("user-fences", &["last"], user_fences::complete),
    ("sign-shifts", &["last"], sign_shifts::mend),
    ("features", &["selection"], features::limit),
    ("division", &["selection"], division::mend),
    ("arithmetic", &["selection"], arithmetic::mend),
    ("branches", &["selection"], branches::mend),
    ("early-loads", &["selection"], early_loads::hold),
];

/// Finds `lanework-hardware<NAME>`. `compile`, `link` and `last` are all that run at that point,
/// and `selection` those that run inside AMD's back end, when it has finished changing the IR.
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
