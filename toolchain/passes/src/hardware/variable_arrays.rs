//! Gives a variable-length array on AMD's stack the right address and size.
//!
//! The back end adds the bytes times the warp's size to the stack pointer, and takes the old pointer
//! for the address. Whichever way that pointer counts, one of the two is wrong:
//!
//! | It counts the bytes of | As on | So this divides by the warp's size |
//! |---|---|---|
//! | The whole warp | gfx90a | The address |
//! | One lane | gfx942, gfx1100 | The size |

use super::processor::Processor;
use crate::ir::Opcode::*;
use crate::ir::{Builder, Instruction, Module};

const PLACED: &str = "lanework.placed";

pub fn place(module: Module) {
    let Some(processor) = Processor::of(module) else {
        return;
    };
    for function in module.definitions() {
        let entry = function.first_instruction().block();
        let is_variable = |it: &Instruction| {
            let allocation = it.allocation().filter(|_| !it.has_tag(PLACED));
            allocation.is_some_and(|(_, count)| !count.is_constant() || it.block() != entry)
        };
        for array in function.instructions().into_iter().filter(is_variable) {
            replace(array, processor);
        }
    }
}

fn replace(old: Instruction, processor: Processor) {
    let (module, code) = (old.function().module(), Builder::before(old));
    let (content, count) = old.allocation().expect("it is an alloca");
    let (word, lanes) = (module.int(32), processor.lanes());
    let count = match count.ty().bits() {
        Some(..32) => code.cast(LLVMZExt, count, word),
        _ => code.cast(LLVMTrunc, count, word),
    };
    let mut bytes = code.binary(
        LLVMMul,
        count,
        word.constant(module.size_of(content) as i64),
    );
    if processor.has_flat_stack {
        let rounded = code.binary(LLVMAdd, bytes, word.constant(lanes - 1));
        bytes = code.binary(LLVMUDiv, rounded, word.constant(lanes));
    }
    // Were its block merged with the first, one of constant size would become part of the frame.
    if bytes.is_constant() {
        bytes = old.disguise_before(bytes);
    }
    let new = code.alloca(module.int(8), bytes);
    new.set_alignment(old.alignment());
    new.tag(PLACED);
    if processor.has_flat_stack {
        return old.replace_with(new);
    }
    let offset = code.binary(LLVMUDiv, code.unpack(*new, word), word.constant(lanes));
    let address = code.cast(LLVMIntToPtr, offset, old.ty());
    old.replace_with(address);
}
