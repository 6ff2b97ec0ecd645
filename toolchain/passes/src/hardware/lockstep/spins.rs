//! Puts a call of the runtime in each of the user's loops that waits for another thread.
//!
//! ```text
//! while (atomic_load(flag) == 0)    =>    while (atomic_load(flag) == 0)
//!   ;                                       __lanework_spin();
//! ```
//!
//! It judges a copy of the function, with its callees inlined and its variables in registers, so the
//! level of optimization makes no difference.

use std::collections::HashSet;

use super::cycle::{Cycle, back_edges};
use super::waiting::{Loop, sees_others};
use super::{SPIN, inline_all, leading_to, simplify};
use crate::hardware::calls::Calls;
use crate::ir::{Block, Builder, Call, Function, Module, Opcode, Vendor};

/// What marks a back edge of the copy, with that edge's number.
const MARK: &str = "lanework.back_edge";
/// A callee with no more instructions may be what hands an atomic its arguments.
const SMALL: usize = 60;

pub fn mark(module: Module) {
    // A program with only bare kernels may not link the runtime at all.
    let has_runtime = module.function(SPIN).is_some();
    if module.vendor() != Some(Vendor::Amd) || !has_runtime || !module.mark(c"lanework.spins") {
        return;
    }
    let calls = Calls::new(module);
    let watching = leading_to(module, &calls, sees_others);
    let mut edges = Vec::new();
    for function in module
        .definitions()
        .into_iter()
        .filter(|it| watching.contains(it))
    {
        let all = back_edges(function);
        if !all.is_empty() {
            let waiting = find_waits(function, &calls, &watching);
            edges.extend(
                (0..)
                    .zip(all)
                    .filter_map(|(number, edge)| waiting.contains(&number).then_some(edge)),
            );
        }
    }
    for edge in edges {
        on_edge(edge).call_named(SPIN, module.void(), &[]);
    }
    module.function(MARK).inspect(|it| it.erase());
}

/// Returns the numbers of the back edges on which `function` waits.
fn find_waits(function: Function, calls: &Calls, watching: &HashSet<Function>) -> Vec<i64> {
    let (module, copy) = (function.module(), function.duplicate());
    for (number, edge) in (0..).zip(back_edges(copy)) {
        on_edge(edge).call_named(MARK, module.void(), &[module.int(32).constant(number)]);
    }
    inline_all(copy, |it| {
        watching.contains(&it) || it.instructions().len() <= SMALL
    });
    let is_watching_call = &|call: Call| calls.targets(call).iter().any(|it| watching.contains(it));
    let edges_where = |holds: fn(&Loop) -> bool| -> Vec<i64> {
        let is_it = |mark: &Call| {
            mark.block().successors().into_iter().any(|header| {
                let cycle = Cycle::new(mark.block(), header);
                holds(&Loop {
                    cycle,
                    is_watching_call,
                })
            })
        };
        let marks = module.calls_of(MARK).into_iter().filter(is_it);
        marks
            .filter_map(|it| it.arguments()[0].as_integer())
            .collect()
    };
    // The second step can hide a counter on which the loop branches, as that of `sections`.
    simplify(copy, "sroa,early-cse,simplifycfg,sroa");
    let uncounted = edges_where(|it| !it.is_counted());
    simplify(
        copy,
        "jump-threading,instcombine<no-verify-fixpoint>,simplifycfg",
    );
    let mut numbers = edges_where(|it| it.waits());
    numbers.retain(|it| uncounted.contains(it));
    copy.erase();
    numbers
}

/// Adds a block on an edge, and returns the place for its code.
fn on_edge((from, to): (Block, Block)) -> Builder {
    let (code, between) = (
        Builder::before(from.end()),
        from.end().function().add_block("again"),
    );
    code.continue_in(between).jump(to);
    from.redirect(to, between);
    for old in to
        .instructions()
        .into_iter()
        .take_while(|it| it.opcode() == Opcode::LLVMPHI)
    {
        let new = Builder::before(old).phi(old.ty());
        for (value, block) in old.operands().into_iter().zip(old.incoming_blocks()) {
            // A `switch` can have had several edges to the header.
            match block == from {
                true if new.incoming_blocks().contains(&between) => {}
                true => new.add_incoming(value, between),
                false => new.add_incoming(value, block),
            }
        }
        old.replace_with(new);
    }
    Builder::before(between.end())
}
