//! Keeps a static loop of 32 bits from overflowing as it steps past its end.
//!
//! clang adds a stride to the loop's bounds and its counter, and only then tests them. On a GPU a
//! stride can be millions, so a loop up to `INT_MAX` would wrap around, and skip or repeat iterations.
//!
//! | The counter | Becomes |
//! |---|---|
//! | is signed | unsigned, which costs nothing: it is never negative, so the sign's bit gives it room |
//! | is unsigned | one that stays at its type's maximum, which is beyond every iteration |

use crate::ir::Opcode::{LLVMAdd, LLVMSExt, LLVMTrunc, LLVMZExt};
use crate::ir::Predicate::*;
use crate::ir::{Builder, Instruction, Module};
use crate::origin::readers;
use crate::static_loop::Init;

/// The tag on the start of a loop that does not test the result of its step.
pub const ARE_SAFE: &str = "lanework.safe_steps";

pub fn keep_from_overflowing(module: Module) {
    for start in ["__kmpc_for", "__kmpc_distribute"] {
        for init in Init::all(module, &format!("{start}_static_init_4")) {
            let mut steps = readers(init.argument(Init::STRIDE));
            steps.retain(|it| it.opcode() == LLVMAdd && !init.0.has_tag(ARE_SAFE));
            if !init.is_signed() {
                steps.into_iter().for_each(saturate);
            } else if !steps.is_empty() {
                steps.into_iter().for_each(|it| it.promise_no_carry(false));
                let bounds = [Init::LOWER, Init::UPPER].map(|place| init.argument(place));
                let slots = bounds.into_iter().chain(init.counter());
                slots.for_each(|slot| readers(slot).into_iter().for_each(drop_sign));
            }
        }
    }
}

fn saturate(step: Instruction) {
    let code = Builder::before(step);
    step.replace_with(code.call_named("llvm.uadd.sat.i32", step.ty(), &step.operands()));
}

fn drop_sign(reader: Instruction) {
    let (code, operands) = (Builder::before(reader), reader.operands());
    let compare = |predicate| code.compare(predicate, operands[0], operands[1]);
    reader.replace_with(match reader.predicate() {
        Some(LLVMIntSLT) => compare(LLVMIntULT),
        Some(LLVMIntSLE) => compare(LLVMIntULE),
        Some(LLVMIntSGT) => compare(LLVMIntUGT),
        Some(LLVMIntSGE) => compare(LLVMIntUGE),
        _ if reader.opcode() == LLVMSExt => match narrow_test(reader) {
            Some(()) => return,
            None => code.cast(LLVMZExt, operands[0], reader.ty()),
        },
        // Without this, LLVM could no longer count the iterations of a chunk.
        _ if reader.opcode() == LLVMAdd && operands[1].as_integer() == Some(1) => {
            return reader.promise_no_carry(true);
        }
        _ => return,
    });
}

/// Removes an extension that only serves a test against the team's bound. clang passes that to a
/// region in 64 bits, but it fits the counter.
fn narrow_test(extension: Instruction) -> Option<()> {
    let [user] = extension.users()[..] else {
        return None;
    };
    let test = user
        .as_instruction()
        .filter(|it| it.operands()[0] == *extension)?;
    let predicate @ (LLVMIntULT | LLVMIntULE | LLVMIntUGT) = test.predicate()? else {
        return None;
    };
    let (code, left) = (Builder::before(test), extension.operands()[0]);
    let bound = code.cast(LLVMTrunc, test.operands()[1], left.ty());
    test.replace_with(code.compare(predicate, left, bound));
    extension.erase();
    Some(())
}
