//! Does arithmetic on a kernel's `int` arguments in 32 bits again.
//!
//! Each arrives in 64 bits, and the optimizer then widens a sum by shifts, which a GPU pays for twice.
//!
//! ```text
//! ((x << 32) + (c << 32)) >> 32   =>   sext(trunc(x) + c)
//! ```

use crate::ir::Opcode::*;
use crate::ir::{Builder, Instruction, Module, Opcode, Value};

pub fn restore(module: Module) {
    for function in module.definitions() {
        let shifts = function.instructions().into_iter();
        if shifts.filter_map(restore_sum).count() > 0 {
            function.run_llvm("instsimplify,dce");
        }
    }
}

/// Returns the two operands of `value`, if it is this operation of 64 bits with a constant.
fn with_constant(value: Value, opcode: Opcode) -> Option<(Value, i64)> {
    let is_it = |it: &Instruction| it.opcode() == opcode && it.ty().bits() == Some(64);
    let operands = value.as_instruction().filter(is_it)?.operands();
    Some((operands[0], operands[1].as_integer()?))
}

fn restore_sum(shift: Instruction) -> Option<()> {
    let (sum, down) = with_constant(*shift, LLVMAShr)?;
    let (shifted, addend) = with_constant(sum, LLVMAdd)?;
    let (wide, up) = with_constant(shifted, LLVMShl)?;
    ([down, up] == [32; 2] && addend as i32 == 0).then_some(())?;
    let (code, word) = (Builder::before(shift), shift.function().module().int(32));
    let narrow = code.cast(LLVMTrunc, wide, word);
    let sum = code.binary(LLVMAdd, narrow, word.constant(addend >> 32));
    shift.replace_with(code.cast(LLVMSExt, sum, shift.ty()));
    Some(())
}
