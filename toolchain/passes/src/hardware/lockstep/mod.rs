//! Lets the threads of an AMD warp wait for each other, although its lanes run in lockstep.
//!
//! A lane that leaves a loop stands still until the rest of its warp has left too, so those must
//! not be waiting for it.
//!
//! 1. `spins` finds the user's own loops that wait, with the help of `cycle` and `waiting`, and puts a
//!    call in each. That call, like one of a lock routine, gives a kernel one thread in each warp.
//! 2. `turns` removes such calls from the regions that it can have all lanes run in turns.

mod cycle;
pub mod spins;
pub mod turns;
mod waiting;

use std::collections::HashSet;

use super::calls::Calls;
use crate::ir::{Function, Instruction, Module};
use crate::openmp::is_runtime;

const SPIN: &str = "__lanework_spin";

/// Returns the user's functions that have such an instruction, or that lead to one which has.
fn leading_to(
    module: Module,
    calls: &Calls,
    is_it: impl Fn(Instruction) -> bool,
) -> HashSet<Function> {
    let mut functions = module.definitions();
    functions.retain(|&it| !is_runtime(it));
    let has_one = |it: &Function| it.instructions().into_iter().any(&is_it);
    let mut found: HashSet<_> = functions.iter().copied().filter(has_one).collect();
    if found.is_empty() {
        return found;
    }
    let graph: Vec<_> = functions
        .into_iter()
        .map(|it| (it, calls.callees(it)))
        .collect();
    loop {
        let before = found.len();
        for (function, callees) in &graph {
            if callees.iter().any(|it| found.contains(it)) {
                found.insert(*function);
            }
        }
        if found.len() == before {
            return found;
        }
    }
}

/// Inlines the callees that are `wanted`, and theirs. Returns false if some are left, as with recursion.
fn inline_all(function: Function, wanted: impl Fn(Function) -> bool) -> bool {
    const MOST_INSTRUCTIONS: usize = 20_000;
    const MOST_LEVELS: u32 = 16;
    for _ in 0..MOST_LEVELS {
        let mut calls = function.calls();
        calls.retain(|it| {
            it.callee()
                .is_some_and(|it| it.is_defined() && !is_runtime(it) && wanted(it))
        });
        if calls.is_empty() {
            return true;
        }
        let callees = calls.iter().filter_map(|it| it.callee());
        let size: usize = callees
            .chain([function])
            .map(|it| it.instructions().len())
            .sum();
        if size > MOST_INSTRUCTIONS || !calls.into_iter().all(|it| it.inline()) {
            break;
        }
    }
    false
}

/// Runs LLVM's passes on a function, also one of a build with `-O0`.
fn simplify(function: Function, passes: &str) {
    let is_for_debugger = function.attributes().has("optnone");
    function.attributes().remove("optnone");
    function.run_llvm(passes);
    if is_for_debugger {
        function.attributes().add("optnone");
    }
}
