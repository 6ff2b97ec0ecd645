//! Keeps a division of integers right where AMD's back end does it in fewer bits.
//!
//! It divides operands of 24 bits as reals, and those of 32 bits in one word.
//!
//! | Fault | As in | Mend |
//! |---|---|---|
//! | The reciprocal is too coarse for a dividend of over 22 bits | `0xfffffe / 0xffffff` gives 1 | Disguise the dividend |
//! | An unsigned dividend with many leading ones is taken for a small one | `0xffffffffu / 1` gives 255 | The same |
//! | The quotient is cut to the operands' bits | `-128 / -1` gives -128 | Negate where the divisor is -1 |
//!
//! The back end expands some divisions in the IR and the rest in selection, so this runs before each.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Function, Instruction, Module};

/// With the sign, the most bits of operands that may be divided as reals, and of a dividend for which
/// that is exact.
const AS_REALS: u32 = 25;
const EXACT: u32 = 23;

pub fn mend(module: Module) {
    for function in module.definitions() {
        let mut vectors = divisions(function);
        vectors.retain(|it| it.ty().elements().is_some());
        if !vectors.is_empty() {
            vectors.into_iter().for_each(split);
            // This finds the elements' own values, as a later pass would.
            function.run_llvm("instsimplify");
        }
        divisions(function).into_iter().for_each(mend_one);
    }
}

fn divisions(function: Function) -> Vec<Instruction> {
    let mut all = function.instructions();
    all.retain(|it| matches!(it.opcode(), LLVMSDiv | LLVMSRem | LLVMUDiv | LLVMURem));
    all
}

/// The back end judges each element of a vector by itself.
fn split(division: Instruction) {
    let count = division.ty().elements().expect("it is of vectors");
    let code = Builder::before(division);
    let whole = (0..count).fold(division.ty().undefined(), |whole, index| {
        let [left, right] =
            [0, 1].map(|it| division.extract_before(division.operands()[it], index));
        division.insert_before(whole, code.binary(division.opcode(), left, right), index)
    });
    division.replace_with(whole);
}

fn mend_one(division: Instruction) {
    let (dividend, divisor) = (division.operands()[0], division.operands()[1]);
    let (ty, marks) = (division.ty(), division.function().attributes());
    let width = ty.bits().expect("vectors are split");
    if divisor.is_constant() && width <= 32 && !marks.has("minsize") {
        // It becomes a product.
        return;
    }
    let (above, below) = (division.range_of(dividend), division.range_of(divisor));
    let is_signed = matches!(division.opcode(), LLVMSDiv | LLVMSRem);
    let is_exact = width < EXACT || above.bits <= EXACT && (is_signed || !above.may_be_negative);
    let bits = above.bits.max(below.bits);
    let is_cut = bits < width && (bits <= AS_REALS || bits <= 32 && width > 32);
    // In unoptimized code, selection finds narrow values that these analyses miss.
    if bits <= AS_REALS && !is_exact || marks.has("optnone") {
        division.set_operand(0, division.disguise_before(dividend));
    } else if division.opcode() == LLVMSDiv
        && is_cut
        && above.may_be_negative
        && below.may_be_negative
    {
        let (code, quotient) = (Builder::before(division), division.copy_before(division));
        let is_negation = code.equals(divisor, ty.constant(-1));
        let negated = code.binary(LLVMSub, ty.zero(), dividend);
        division.replace_with(division.select_before(is_negation, negated, *quotient));
    }
}
