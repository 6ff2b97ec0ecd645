//! Removes the inner loop of a `for` whose chunks are single iterations, as they are by default.
//!
//! ```text
//! while lower <= min(upper, last) {                 while lower <= last {
//!     for i in lower..=min(upper, last) { .. }  =>      i = lower; ..
//!     lower += stride; upper += stride                  lower += stride
//! }                                                 }
//! ```

use crate::ir::Opcode::{LLVMAdd, LLVMLoad};
use crate::ir::{Builder, Instruction, Module, Value};
use crate::origin::accesses;
use crate::static_loop::Init;

pub fn flatten(module: Module) {
    for init in Init::all(module, "__kmpc_for_static_init") {
        if init.deals_single_iterations() {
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

fn flatten_loop(init: Init) -> Option<()> {
    // The loop of a combined construct has no such step, and no inner loop.
    let [(next_upper, _)] = increments(init.argument(Init::UPPER))[..] else {
        return None;
    };
    let (counter, code) = (init.counter()?, Builder::before(next_upper));
    next_upper.set_operand(
        0,
        code.load(init.argument(Init::CHUNK).ty(), init.argument(Init::LOWER)),
    );

    for (step, _) in increments(counter)
        .into_iter()
        .filter(|(_, by)| by.as_integer() == Some(1))
    {
        if let [test] = step.block().successors()[..]
            && let [_, after] = test.successors()[..]
        {
            step.block().redirect(test, after);
        }
    }
    Some(())
}
