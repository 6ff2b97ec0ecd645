//! Has all threads of a kernel go from region to region, while thread 0 alone runs the code between.
//!
//! ```text
//! for row in rows {                 for row in rows {
//!     step = 0                          if thread == 0 { step = 0 }
//!                            =>         barrier
//!     parallel { use(step) }            region { use(step) }
//!                                       barrier
//! }                                 }
//! ```
//!
//! Every thread computes what decides the way to a region, and the region's arguments. Where it
//! cannot, thread 0 passes the value on through shared memory. All else, and so every effect,
//! happens once.

mod barriers;
mod common;
mod effects;
mod flow;

use std::collections::{HashMap, HashSet};

use common::Common;
use effects::Effect;
use flow::Flow;

use super::THREAD;
use crate::ir::Opcode::{LLVMLoad, LLVMPHI, LLVMRet};
use crate::ir::{Block, Builder, Instruction, Value, reachable};
use crate::openmp::{KERNEL_END, Kernel};
use crate::speculation;

pub fn kernel(kernel: Kernel) {
    for marker in kernel.function.calls() {
        if marker.callee_name().starts_with("llvm.lifetime.") {
            marker.erase();
        }
    }
    kernel.function.remove_unreachable_blocks();
    let start = kernel.start_first().block();
    let end = join_exits(kernel, start);

    let common = Common::find(&Flow::from(start), end);
    let mut guarded = common.guarded_blocks.clone();
    for block in Flow::from(start)
        .blocks
        .into_iter()
        .filter(|it| *it != end && !common.guarded_blocks.contains(it))
    {
        cut_out_guarded(block, &common, &mut guarded);
    }
    let flow = Flow::from(start);
    pass_through_stack(&flow, &common, &guarded);
    let gates = add_gates(kernel, &flow, &guarded, end);
    barriers::add(start, &common, &gates);
    let with_effects = gates.iter().filter(|(_, gate)| gate.effect != Effect::None);
    let entries: HashSet<_> = with_effects.map(|(gate, _)| gate.successors()[0]).collect();
    entries
        .into_iter()
        .for_each(speculation::forbid_even_without_lanes);
}

/// Makes the kernel end in one block, which all threads are to run, and returns that.
fn join_exits(kernel: Kernel, start: Block) -> Block {
    let (blocks, end) = (
        Flow::from(start).blocks,
        kernel.function.add_block("kernel.end"),
    );
    for instruction in blocks.into_iter().flat_map(Block::instructions) {
        if instruction.opcode() == LLVMRet {
            Builder::before(instruction).jump(end);
            instruction.erase();
        } else if instruction
            .as_call()
            .is_some_and(|it| it.callee_name() == KERNEL_END)
        {
            instruction.erase();
        }
    }
    let code = Builder::before(*kernel.start);
    code.continue_in(end)
        .call_named(KERNEL_END, kernel.function.module().void(), &[]);
    code.return_nothing();
    end
}

/// Moves each run of thread 0's instructions in a common block to a block of its own.
fn cut_out_guarded(block: Block, common: &Common, guarded: &mut HashSet<Block>) {
    let mut runs: Vec<(Instruction, Option<Instruction>)> = Vec::new();
    let mut run_reads_stack = false;
    for instruction in block
        .instructions()
        .into_iter()
        .filter(|it| it.opcode() != LLVMPHI)
    {
        let open = runs.last_mut().filter(|(_, after)| after.is_none());
        match (common.has(instruction), open) {
            (false, open) => {
                if open.is_none() {
                    runs.push((instruction, None));
                    run_reads_stack = false;
                }
                run_reads_stack |= instruction.opcode() == LLVMLoad
                    && common.is_private(instruction.operands()[0]);
            }
            // Where it can go before the run, that need not be two.
            (true, Some((first, _))) if common.can_go_early(instruction, run_reads_stack) => {
                instruction.move_before(*first)
            }
            (true, Some((_, after))) => *after = Some(instruction),
            (true, None) => {}
        }
    }
    let split = |first: Instruction, name| {
        let (code, before) = (Builder::before(first), first.block());
        let after = first.split_block(name);
        code.continue_in(before).jump(after);
        after
    };
    for (first, after) in runs {
        guarded.insert(split(first, "thread0"));
        after.inspect(|&it| _ = split(it, "all"));
    }
}

/// The other threads will skip the guarded blocks, so no value can go into or out of one directly.
/// The optimizer later turns these variables into registers again.
fn pass_through_stack(flow: &Flow, common: &Common, guarded: &HashSet<Block>) {
    let instructions = || flow.blocks.iter().flat_map(|it| it.instructions());
    let phis: Vec<_> = instructions()
        .filter(|&it| it.opcode() == LLVMPHI && !common.has(it))
        .collect();
    phis.into_iter().for_each(Instruction::keep_on_stack);

    let leaves_block = |it: &Instruction| {
        let mut users = it.users().into_iter().filter_map(Value::as_instruction);
        guarded.contains(&it.block()) && users.any(|user| user.block() != it.block())
    };
    let values: Vec<_> = instructions().filter(leaves_block).collect();
    values.into_iter().for_each(Instruction::keep_on_stack);
}

/// A block that sends thread 0 into guarded code, and the others to where it comes out.
pub struct Gate {
    join: Block,
    effect: Effect,
}

fn add_gates(
    kernel: Kernel,
    flow: &Flow,
    guarded: &HashSet<Block>,
    end: Block,
) -> HashMap<Block, Gate> {
    let (module, mut gates) = (kernel.function.module(), HashMap::new());
    for &block in flow.blocks.iter().filter(|it| !guarded.contains(it)) {
        while let Some(inside) = block
            .successors()
            .into_iter()
            .find(|it| guarded.contains(it))
        {
            let join = flow
                .joins_after(inside)
                .find(|it| !guarded.contains(it))
                .unwrap_or(end);
            let instructions = reachable(&[inside], |it| guarded.contains(&it))
                .into_iter()
                .flat_map(Block::instructions);
            let effect = instructions.map(effects::of).max().unwrap_or(Effect::None);

            let (gate, code) = (
                kernel.function.add_block("gate"),
                Builder::before(block.end()),
            );
            let thread = code
                .continue_in(gate)
                .call_named(THREAD, module.int(32), &[]);
            code.branch(code.equals(thread, thread.ty().zero()), inside, join);
            block.redirect(inside, gate);
            gates.insert(gate, Gate { join, effect });
        }
    }
    gates
}
