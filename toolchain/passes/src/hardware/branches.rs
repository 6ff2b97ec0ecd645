//! Keeps AMD's back end from taking work out of a branch.
//!
//! - Its structurizer hoists a free instruction, such as a cast, whose result leaves its block for a
//!   `phi`. It then gives that value to lanes that took other ways. It leaves alone one whose operand
//!   is in the same block, so the `phi` gets a `freeze` of the value, which costs nothing.
//! - It drops the jump over a short block that no lane enters, but a scalar load there is made all the
//!   same, perhaps from an address that is not valid. Empty assembly keeps the jump.

use crate::ir::Opcode::*;
use crate::ir::{Block, Builder, Instruction, Module};

pub fn mend(module: Module) {
    for function in module.definitions() {
        for block in function.blocks().into_iter().skip(1) {
            if let [next] = block.successors()[..] {
                keep_values(block, next);
                keep_jump(block);
            }
        }
    }
}

fn keep_values(block: Block, next: Block) {
    let is_own = |it: &Instruction| it.block() == block;
    for phi in next
        .instructions()
        .into_iter()
        .take_while(|it| it.opcode() == LLVMPHI)
    {
        for (place, (value, from)) in phi
            .operands()
            .into_iter()
            .zip(phi.incoming_blocks())
            .enumerate()
        {
            let made_here = value
                .as_instruction()
                .filter(|it| from == block && is_own(it) && it.opcode() != LLVMPHI);
            if made_here.is_some_and(|it| {
                !it.operands()
                    .iter()
                    .filter_map(|it| it.as_instruction())
                    .any(|it| is_own(&it))
            }) {
                phi.set_operand(place, block.end().freeze_before(value));
            }
        }
    }
}

fn keep_jump(block: Block) {
    const GLOBAL: u32 = 1;
    const CONSTANT: u32 = 4;
    let may_fault = |load: Instruction| {
        let (address, (base, offset)) = (load.operands()[0], load.operands()[0].base());
        // Those are variables, and what the hardware gives a kernel.
        let is_valid = offset.is_some()
            && (base.is_constant()
                || base
                    .as_call()
                    .and_then(|it| it.callee())
                    .is_some_and(|it| it.is_intrinsic()));
        matches!(address.ty().space(), Some(GLOBAL | CONSTANT)) && !is_valid
    };
    let mut loads = block
        .instructions()
        .into_iter()
        .filter(|it| it.opcode() == LLVMLoad);
    if loads.any(may_fault) {
        let end = block.end();
        Builder::before(end).assembly("");
        // As a store, it would keep later loads from being scalar.
        let added = end.previous().and_then(|it| it.as_call());
        added
            .expect("it has just been added")
            .attributes()
            .add("memory");
    }
}
