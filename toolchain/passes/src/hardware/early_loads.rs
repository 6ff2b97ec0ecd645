//! Keeps a load before the barrier, or other release, that follows it on AMD.
//!
//! The back end moves a load down to the block that uses it, past anything but a store. Another warp
//! may by then have written the place. A use that emits no code holds the load in its own block:
//!
//! ```text
//! old = *p; barrier; if c { use(old) }   =>   old = *p; barrier; fake_use(old); if c { use(old) }
//! ```

use std::collections::HashSet;

use super::processor::Processor;
use crate::ir::Opcode::{LLVMAtomicRMW, LLVMFence, LLVMLoad, LLVMPHI, LLVMStore};
use crate::ir::Ordering::LLVMAtomicOrderingAcquire;
use crate::ir::{Block, Builder, Instruction, Module, Value};

/// The generic, global and shared spaces.
const COMMON_SPACES: [u32; 3] = [0, 1, 3];

pub fn hold(module: Module) {
    if Processor::of(module).is_none() {
        return;
    }
    for function in module.definitions() {
        let releases = function
            .instructions()
            .into_iter()
            .filter(|&it| is_release(it));
        let mut open: Vec<_> = releases.flat_map(|it| it.block().predecessors()).collect();
        let mut before_release = HashSet::new();
        while let Some(block) = open.pop() {
            if before_release.insert(block) {
                open.extend(block.predecessors());
            }
        }
        for block in function.blocks() {
            hold_in(block, before_release.contains(&block));
        }
    }
}

fn is_release(instruction: Instruction) -> bool {
    instruction.opcode() == LLVMFence && instruction.ordering() != Some(LLVMAtomicOrderingAcquire)
}

fn hold_in(block: Block, mut release_follows: bool) {
    let (later, mut held) = (block.instructions().into_iter().rev(), HashSet::new());
    for instruction in later.take_while(|it| it.opcode() != LLVMStore) {
        release_follows |= is_release(instruction);
        let is_common = |address: Value| {
            address
                .ty()
                .space()
                .is_some_and(|it| COMMON_SPACES.contains(&it))
        };
        if release_follows
            && instruction.opcode() == LLVMLoad
            && instruction.is_plain_access()
            && is_common(instruction.operands()[0])
            && !is_needed_in_block(instruction, 0)
        {
            for value in results_of(instruction) {
                if held.insert(value) {
                    Builder::before(block.end()).use_in_vain(*value);
                }
            }
        }
    }
}

/// Returns the numbers that the block makes of `load` for other blocks, or else the load. They hold
/// it as well, and need a register at the block's end anyway.
fn results_of(load: Instruction) -> Vec<Instruction> {
    let (mut open, mut seen, mut results) = (vec![load], HashSet::new(), Vec::new());
    while let Some(value) = open.pop() {
        let users = value.users().into_iter().filter_map(Value::as_instruction);
        let (inside, outside): (Vec<_>, Vec<_>) =
            users.partition(|it| it.block() == load.block() && it.opcode() != LLVMPHI);
        open.extend(inside.into_iter().filter(|&it| seen.insert(it)));
        if !outside.is_empty() {
            let is_number = value.ty().bits().or(value.ty().real_bits()) >= Some(32);
            results.push(if is_number { value } else { load });
        }
    }
    results
}

/// Returns true if the block's branch, its next round, or a call or atomic update in it depends on `value`.
fn is_needed_in_block(value: Instruction, depth: u32) -> bool {
    let users = value.users().into_iter().filter_map(Value::as_instruction);
    users.filter(|it| it.block() == value.block()).any(|user| {
        user == value.block().end()
            || matches!(user.opcode(), LLVMPHI | LLVMAtomicRMW)
            || user.as_call().is_some_and(|it| it.ty().is_void())
            || depth < 8 && is_needed_in_block(user, depth + 1)
    })
}
