//! Keeps the patterns from forming for which AMD's back end selects wrong instructions.
//!
//! Most are broken up by passing one value through empty assembly, which costs at most a move.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Function, Instruction, Module, Value};

pub fn mend(module: Module) {
    for instruction in module
        .definitions()
        .into_iter()
        .flat_map(Function::instructions)
    {
        let name = instruction
            .as_call()
            .map(Call::callee_name)
            .unwrap_or_default();
        if let (Some(call), "llvm.amdgcn.mul.u24.i64" | "llvm.amdgcn.mul.i24.i64") =
            (instruction.as_call(), name.as_str())
        {
            keep_masks(call, name.contains("i24"));
            continue;
        }
        if reports_carry(instruction, &name) {
            separate_carries(instruction);
        }
        if instruction.opcode() == LLVMBitCast {
            keep_sign(instruction);
        }
        if instruction.opcode() != LLVMPHI {
            keep_negative_zeros(instruction);
        }
        if has_word_of_ones(instruction)
            || widens_short_real(instruction)
            || counts_short_zeros(instruction, &name)
        {
            disguise_result(instruction);
        }
    }
}

/// A product of 24 bits ignores the upper bits of its operands, so their masks are dropped. With an
/// addition it then becomes an instruction that reads all 32. This is the plain product instead.
fn keep_masks(product: Call, is_signed: bool) {
    let (module, code) = (product.function().module(), Builder::before(*product));
    let (spare, wide) = (module.int(32).constant(8), module.int(64));
    let (shift, widen) = if is_signed {
        (LLVMAShr, LLVMSExt)
    } else {
        (LLVMLShr, LLVMZExt)
    };
    let [left, right] = [0, 1].map(|place| {
        let high = code.binary(LLVMShl, product.arguments()[place], spare);
        code.cast(widen, code.binary(shift, high, spare), wide)
    });
    product.replace_with(code.binary(LLVMMul, left, right));
}

/// Returns true for a sum or difference of which the back end uses the carry out of a word that also
/// takes one in.
fn reports_carry(sum: Instruction, name: &str) -> bool {
    if !matches!(sum.opcode(), LLVMAdd | LLVMSub) {
        return ["llvm.uadd.", "llvm.usub."]
            .iter()
            .any(|it| name.starts_with(it));
    }
    let compares_with_operand = |user: Value| {
        let comparison = user
            .as_instruction()
            .filter(|it| it.opcode() == LLVMICmp && it.tests_equality().is_none());
        comparison.is_some_and(|it| {
            it.operands()
                .iter()
                .any(|side| !side.is_constant() && sum.operands().contains(side))
        })
    };
    match sum.ty().element().bits() {
        Some(64) => sum.users().into_iter().any(compares_with_operand),
        bits => bits > Some(64),
    }
}

/// Where a word of one operand is zero, the back end merges the addition that made the other's word
/// into this one, and its carry then counts too.
fn separate_carries(sum: Instruction) {
    let (module, operands) = (sum.function().module(), sum.operands());
    for (own, other) in [(0, 1), (1, 0)] {
        let adds_only_carry = module
            .known_bits(operands[other], false)
            .iter()
            .any(|zeros| zeros | 1 == u32::MAX);
        let is_computed = operands[own]
            .as_instruction()
            .is_some_and(|it| !matches!(it.opcode(), LLVMLoad | LLVMPHI));
        if adds_only_carry && is_computed {
            sum.set_operand(own, sum.disguise_before(operands[own]));
        }
    }
}

/// An instruction for reals can widen part of a word itself, but never with its sign, which the back
/// end forgets when it reads the bits of a widened integer as a real.
fn keep_sign(cast: Instruction) {
    /// As far as LLVM's own analyses look.
    const STEPS: u32 = 6;
    fn may_have_sign(value: Value, steps: u32) -> bool {
        value.as_instruction().is_some_and(|it| match it.opcode() {
            LLVMSExt | LLVMAShr | LLVMSDiv => true,
            LLVMLoad => false,
            _ => {
                steps != 0
                    && it.operands().into_iter().any(|it| {
                        it.ty().element().bits().is_some() && may_have_sign(it, steps - 1)
                    })
            }
        })
    }
    let integer = cast.operands()[0];
    if cast.ty().element().is_real()
        && integer.ty().element().bits().is_some()
        && may_have_sign(integer, STEPS)
    {
        cast.set_operand(0, cast.disguise_before(integer));
    }
}

/// A pair of short reals whose second is -0.0 is made as if that were 0.0.
fn keep_negative_zeros(user: Instruction) {
    for (place, operand) in user.operands().into_iter().enumerate() {
        let mut new = operand;
        if operand.is_short_negative_zero() {
            new = user.disguise_before(operand);
        } else if operand.ty().element() != operand.ty() {
            for (index, element) in
                (0..).map_while(|index| Some((index, operand.field(index as usize)?)))
            {
                if element.is_short_negative_zero() {
                    new = user.insert_before(new, user.disguise_before(element), index);
                }
            }
        }
        user.set_operand(place, new);
    }
}

/// Such a word becomes a constant only after selection, and `x | -1` is then folded to `x`.
fn has_word_of_ones(value: Instruction) -> bool {
    let is_wide = value.ty().element().bits() > Some(32) && value.opcode() != LLVMPHI;
    is_wide
        && value
            .function()
            .module()
            .known_bits(*value, true)
            .contains(&u32::MAX)
}

/// Only the back end knows that the upper word is zero here, and so that its complement is ones.
fn widens_short_real(conversion: Instruction) -> bool {
    let module = conversion.function().module();
    conversion.opcode() == LLVMFPToUI
        && conversion.ty().element().bits() > Some(32)
        && module.size_of(conversion.operands()[0].ty().element()) == 2
}

/// With a choice of -1 for zero, the count becomes that of a whole word.
fn counts_short_zeros(count: Instruction, name: &str) -> bool {
    name.starts_with("llvm.ctlz.") && count.ty().element().bits() < Some(32)
}

fn disguise_result(instruction: Instruction) {
    let users = instruction.users();
    let disguised = instruction.next().disguise_before(*instruction);
    for user in users.into_iter().filter_map(Value::as_instruction) {
        for (place, operand) in user.operands().into_iter().enumerate() {
            if operand == *instruction {
                user.set_operand(place, disguised);
            }
        }
    }
}
