//! Removes the inner loop of a `for` whose chunks are single iterations, as they are by default.
//!
//! ```text
//! while lower <= min(upper, last) {                 left = last + 1 - lower
//!     for i in lower..=min(upper, last) { .. }  =>  while left > 0 {
//!     lower += stride; upper += stride                  i = lower; ..
//! }                                                     lower += stride; left -= stride
//!                                                   }
//! ```
//!
//! The last step of `lower` may overflow 32 bits, so the loop tests what is left. A counter of 64
//! bits never gets that far, and is tested itself.

use crate::ir::Opcode::{LLVMAdd, LLVMSub};
use crate::ir::{Builder, Instruction, Module, Predicate, Value};
use crate::static_loop::{Init, increments, tests};
use crate::steps;

pub fn flatten(module: Module) {
    for init in Init::all(module, "__kmpc_for_static_init") {
        if init.deals_single_iterations() && !init.0.has_tag(steps::ARE_SAFE) {
            flatten_loop(init);
        }
    }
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
    let start = init.start()?;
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
    code.store(next, counter);
    let goes_on = if last.ty().bits() == Some(64) {
        code.compare(below, next, length(&code))
    } else {
        let left = Builder::before(init.0.function().first_instruction()).local(last.ty());
        let (entry, first) = (Builder::before(start.block().end()), start.operands()[0]);
        entry.store(entry.binary(LLVMSub, length(&entry), first), left);
        let before = code.load(last.ty(), left);
        let after = code.binary(LLVMSub, before, stride);
        code.store(after, left);
        match init.is_signed() {
            true => code.compare(below, last.ty().constant(0), after),
            false => code.compare(below, stride, before),
        }
    };
    code.branch(goes_on, body, exit);
    old_end.erase();
    init.0.tag(steps::ARE_SAFE);
    Some(())
}
