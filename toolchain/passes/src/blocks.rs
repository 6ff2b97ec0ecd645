//! Gives a team's block of a `distribute` loop an end that is one past its last iteration.
//!
//! ```text
//! for i in lower..=min(upper, last)  =>  for i in lower..min(upper + 1, last + 1)
//! ```
//!
//! LLVM knows `last + 1` as the loop's length, and needs no copy of the old `i` for the test.

use device_rtl::abi::Static;

use crate::ir::Opcode::LLVMAdd;
use crate::ir::Predicate::*;
use crate::ir::{Builder, Module};
use crate::static_loop::{Init, forbid_unrolling, increments, tests};

pub fn open_ends(module: Module) {
    for init in Init::all(module, "__kmpc_distribute_static_init") {
        if init.has_schedule(Static::DISTRIBUTE_BLOCKS) {
            open_end(init);
        }
    }
}

fn open_end(init: Init) -> Option<()> {
    let (counter, upper) = (init.counter()?, init.argument(Init::UPPER));
    let (&[minimum], &[test], &[(step, by)]) = (
        &tests(upper)[..],
        &tests(counter)[..],
        &increments(counter)[..],
    ) else {
        return None;
    };
    // A combined construct steps over the whole block at once.
    let (below, least) = match (minimum.predicate()?, test.predicate()?, by.as_integer()?) {
        (LLVMIntSGT, LLVMIntSLE, 1) => (LLVMIntSLT, "smin"),
        (LLVMIntUGT, LLVMIntULE, 1) => (LLVMIntULT, "umin"),
        _ => return None,
    };
    let (code, ty) = (Builder::before(minimum), by.ty());
    let name = format!("llvm.{least}.i{}", ty.bits()?);
    let ends = [0, 1].map(|side| code.binary(LLVMAdd, minimum.operands()[side], by));
    let end = code.call_named(&name, ty, &ends);
    test.replace_with(Builder::before(test).compare(below, test.operands()[0], end));
    // A block is often one iteration, which unrolling would only make longer.
    forbid_unrolling(step);
    Some(())
}
