//! Removes the inner loop of a `for` whose chunks are single iterations, as they are by default.
//!
//! ```text
//! while lower <= min(upper, last) {                 if lower <= last { loop {
//!     for i in lower..=min(upper, last) { .. }  =>      i = lower; ..
//!     lower += stride; upper += stride                  if i >= last + 1 - stride { break }
//! }                                                     lower += stride
//!                                                   } }
//! ```
//!
//! The test comes before the step, which therefore cannot overflow.

use crate::ir::Opcode::{LLVMAdd, LLVMLoad, LLVMStore, LLVMSub};
use crate::ir::{Builder, Instruction, Module, Predicate, Value};
use crate::origin::{accesses, readers};
use crate::static_loop::Init;
use crate::steps;

pub fn flatten(module: Module) {
    for init in Init::all(module, "__kmpc_for_static_init") {
        if init.deals_single_iterations() && !init.0.has_tag(steps::ARE_SAFE) {
            flatten_loop(init);
        }
    }
}

/// Returns each store that adds something to `slot`, and what it adds.
fn increments(slot: Value) -> Vec<(Instruction, Value)> {
    let added = |store: Instruction| {
        let sum = store.operands()[0]
            .as_instruction()
            .filter(|it| it.opcode() == LLVMAdd)?;
        let old = sum.operands()[0]
            .as_instruction()
            .filter(|it| it.opcode() == LLVMLoad)?;
        (old.operands()[0] == slot).then(|| (store, sum.operands()[1]))
    };
    accesses(slot).1.into_iter().filter_map(added).collect()
}

/// Returns the comparisons that have the value in `slot` on their left.
fn tests(slot: Value) -> Vec<Instruction> {
    let starts_with_it = |test: &Instruction| {
        let left = test
            .predicate()
            .and_then(|_| test.operands()[0].as_instruction());
        left.is_some_and(|it| it.opcode() == LLVMLoad && it.operands()[0] == slot)
    };
    readers(slot).into_iter().filter(starts_with_it).collect()
}

fn flatten_loop(init: Init) -> Option<()> {
    let (counter, upper) = (init.counter()?, init.argument(Init::UPPER));
    // The loop of a combined construct has no such step, and no inner loop.
    let ([_], &[minimum]) = (&increments(upper)[..], &tests(upper)[..]) else {
        return None;
    };
    let [(next_lower, stride)] = increments(init.argument(Init::LOWER))[..] else {
        return None;
    };
    let start = readers(init.argument(Init::LOWER))
        .into_iter()
        .find(|it| it.opcode() == LLVMStore)?;
    let [body, exit] = start.block().successors()[..] else {
        return None;
    };
    let way_out = |(step, by): (Instruction, Value)| match step.block().successors()[..] {
        [test] if by.as_integer() == Some(1) => Some((step, test, *test.successors().get(1)?)),
        _ => None,
    };
    let ways_out: Option<Vec<_>> = increments(counter).into_iter().map(way_out).collect();
    for (step, test, after) in ways_out? {
        step.block().redirect(test, after);
    }

    // LLVM knows `last + 1` as the loop's length, and so needs no `last`.
    let last = minimum.operands()[1];
    let length = |code: &Builder| code.binary(LLVMAdd, last, last.ty().constant(1));
    let below = match init.is_signed() {
        true => Predicate::LLVMIntSLT,
        false => Predicate::LLVMIntULT,
    };
    for test in tests(counter) {
        let code = Builder::before(test);
        test.replace_with(match test.block() == start.block() {
            true => code.compare(below, test.operands()[0], length(&code)),
            false => test.ty().constant(1),
        });
    }

    let (old_end, next) = (next_lower.block().end(), next_lower.operands()[0]);
    let code = Builder::before(old_end);
    let last_round = match init.is_signed() {
        true => code.binary(LLVMSub, length(&code), stride),
        false => {
            let name = format!("llvm.usub.sat.i{}", last.ty().bits()?);
            code.call_named(&name, last.ty(), &[length(&code), stride])
        }
    };
    code.store(next, counter);
    let goes_on = code.compare(below, next.as_instruction()?.operands()[0], last_round);
    code.branch(goes_on, body, exit);
    old_end.erase();
    init.0.tag(steps::ARE_SAFE);
    Some(())
}
