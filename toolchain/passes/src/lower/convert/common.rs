//! Which part of a kernel's sequential code all threads run.
//!
//! That is the way to each region, and what the way and the regions' arguments are computed from.

use std::collections::{HashMap, HashSet};

use super::effects::{is_on_stack, is_pure, is_same_for_all};
use super::flow::Flow;
use crate::escape::Uses;
use crate::ir::Opcode::*;
use crate::ir::{Block, Builder, Instruction, Value};
use crate::lower::locals::shared_variable;
use crate::openmp::Region;
use crate::relocate::{can_leave_stack, relocate, size};

#[derive(Default)]
pub struct Common {
    /// The blocks that only thread 0 enters.
    pub guarded_blocks: HashSet<Block>,
    instructions: HashSet<Instruction>,
    /// The `alloca`s of which each thread can keep its own copy up to date, with what writes them.
    private: HashMap<Value, Vec<Instruction>>,
    /// The lists of the regions' arguments.
    lists: HashSet<Value>,
    /// Where thread 0 leaves each value that the others cannot compute.
    mailboxes: HashMap<Instruction, Value>,
    open: Vec<Instruction>,
}

fn region_in(instruction: Instruction) -> Option<Region> {
    instruction.as_call().and_then(Region::of)
}

/// Returns true for what comes before the kernel's code, such as an `alloca`. All threads have that.
fn is_early(instruction: Instruction) -> bool {
    instruction.block() == instruction.function().first_instruction().block()
}

impl Common {
    /// `end` is the kernel's last block.
    pub fn find(flow: &Flow, end: Block) -> Self {
        let mut common = Self::default();
        let skipped = common.find_guarded_blocks(flow, end);
        let function = end.end().function();
        let regions = Region::started_by(function);
        common.lists = regions
            .iter()
            .map(|it| it.argument(Region::LIST).base().0)
            .collect();
        let mut locals = function.first_instruction().block().instructions();
        locals.sort_by_key(|it| !common.lists.contains(it));
        for local in locals.into_iter().filter(|it| it.allocation().is_some()) {
            let uses = Uses::of(local);
            if uses.get_result_in_region && uses.are_by_thread_0() {
                continue;
            }
            match common.writers_of_private(*local) {
                Some(writers) => _ = common.private.insert(*local, writers),
                None => common.share_if_needed(local),
            }
        }
        regions.into_iter().for_each(|region| common.add(*region.0));
        for &block in &flow.blocks {
            if !common.guarded_blocks.contains(&block) && !skipped.contains(&block) {
                common.add(block.end());
            }
        }
        while let Some(instruction) = common.open.pop() {
            common.provide_operands(instruction);
        }
        common.add_arithmetic(flow);
        common
    }

    pub fn has(&self, instruction: Instruction) -> bool {
        self.instructions.contains(&instruction)
    }

    pub fn is_private(&self, address: Value) -> bool {
        self.private.contains_key(&address.base().0)
    }

    /// Returns true if a common instruction may go before the run of thread 0's that it follows.
    pub fn can_go_early(&self, instruction: Instruction, run_reads_stack: bool) -> bool {
        match instruction.opcode() {
            LLVMLoad => self.is_private(instruction.operands()[0]),
            LLVMStore => !run_reads_stack,
            _ => is_pure(instruction),
        }
    }

    /// Returns the other blocks whose last branch only thread 0 takes, as no region depends on it.
    fn find_guarded_blocks(&mut self, flow: &Flow, end: Block) -> HashSet<Block> {
        let has_region = |it: &Block| {
            it.instructions()
                .into_iter()
                .any(|it| region_in(it).is_some())
        };
        let with_region: HashSet<_> = flow.blocks.iter().copied().filter(has_region).collect();
        let mut before_region = with_region.clone();
        loop {
            let leads_on = |it: &&Block| {
                it.successors()
                    .iter()
                    .any(|next| before_region.contains(next))
            };
            let more: Vec<_> = flow
                .blocks
                .iter()
                .filter(|it| !before_region.contains(it))
                .filter(leads_on)
                .collect();
            if more.is_empty() {
                break;
            }
            before_region.extend(more);
        }
        // All threads run the first block.
        let later = flow.blocks[1..]
            .iter()
            .filter(|&it| !before_region.contains(it));
        self.guarded_blocks.extend(later);

        let mut skipped = HashSet::new();
        for &block in flow.blocks.iter().filter(|it| it.successors().len() > 1) {
            if self.guarded_blocks.contains(&block) {
                continue;
            }
            let inside = flow.inside(block);
            // Mere arithmetic is cheaper to repeat than to pass on.
            let is_arithmetic = |it: &Block| {
                let is_simple = |it: Instruction| {
                    is_pure(it)
                        || it.opcode() == LLVMPHI
                        || it.opcode() == LLVMLoad && is_on_stack(it.operands()[0])
                        || it == it.block().end()
                };
                before_region.contains(it) && it.instructions().into_iter().all(is_simple)
            };
            if !inside.iter().any(|it| with_region.contains(it))
                && !inside.iter().all(is_arithmetic)
            {
                skipped.insert(block);
                self.guarded_blocks.extend(inside);
            }
        }
        self.guarded_blocks.remove(&end);
        skipped
    }

    /// Returns what writes the variable at `address`, if all threads can run all of that.
    fn writers_of_private(&self, address: Value) -> Option<Vec<Instruction>> {
        let mut writers = Vec::new();
        for user in address
            .users()
            .into_iter()
            .filter_map(Value::as_instruction)
        {
            let writes = match (user.opcode(), user.as_call()) {
                (LLVMGetElementPtr | LLVMAddrSpaceCast, _) => {
                    writers.extend(self.writers_of_private(*user)?);
                    false
                }
                (LLVMLoad, _) if user.is_plain_access() => false,
                (LLVMStore, _) if user.is_plain_access() && user.operands()[0] != address => true,
                (LLVMStore, _)
                    if user.operands()[0] == address && self.is_copied_list(user.operands()[1]) =>
                {
                    false
                }
                (_, Some(_)) if region_in(user).is_some() => false,
                (_, Some(call)) if is_same_for_all(call) => true,
                _ => return None,
            };
            if writes && self.guarded_blocks.contains(&user.block()) {
                return None;
            }
            writers.extend(writes.then_some(user));
        }
        Some(writers)
    }

    /// Returns true for an address in a region's list, if each thread fills in its own.
    fn is_copied_list(&self, address: Value) -> bool {
        let list = address.base().0;
        self.lists.contains(&list) && self.private.contains_key(&list)
    }

    /// Where each thread cannot have its own copy of what a region reads, they all read thread 0's.
    fn share_if_needed(&self, local: Instruction) {
        if self.lists.contains(&*local) || Uses::of(local).reach_region {
            assert!(
                can_leave_stack(local),
                "the kernel would not have been converted"
            );
            let (module, bytes) = (local.function().module(), size(local).unwrap_or_default());
            relocate(
                local,
                shared_variable(module, &local.name(), bytes, local.alignment()),
            );
        }
    }

    fn add(&mut self, instruction: Instruction) {
        if self.instructions.insert(instruction) {
            self.open.push(instruction);
        }
    }

    /// Adds the arithmetic that needs nothing of thread 0's, which is cheaper without a branch.
    fn add_arithmetic(&mut self, flow: &Flow) {
        let blocks = flow
            .blocks
            .iter()
            .filter(|it| !self.guarded_blocks.contains(it));
        for instruction in blocks.flat_map(|it| it.instructions()).collect::<Vec<_>>() {
            let mut operands = instruction
                .operands()
                .into_iter()
                .filter_map(Value::as_instruction);
            if is_pure(instruction) && operands.all(|it| self.has(it) || is_early(it)) {
                self.instructions.insert(instruction);
            }
        }
    }

    fn provide_operands(&mut self, user: Instruction) {
        for (place, operand) in user.operands().into_iter().enumerate() {
            if let Some(writers) = self.private.get(&operand).cloned() {
                writers.into_iter().for_each(|writer| self.add(writer));
            }
            let Some(value) = operand.as_instruction().filter(|&it| !is_early(it)) else {
                continue;
            };
            if self.can_repeat(value) {
                self.add(value);
                continue;
            }
            let at = match user.opcode() {
                LLVMPHI => user.incoming_blocks()[place].end(),
                _ => user,
            };
            let received = Builder::before(at).load(value.ty(), self.mailbox(value));
            user.set_operand(place, received);
            self.instructions.extend(received.as_instruction());
        }
    }

    /// Returns true if each thread that runs `instruction` gets what thread 0 does.
    fn can_repeat(&self, instruction: Instruction) -> bool {
        let is_common = |block: &Block| !self.guarded_blocks.contains(block);
        is_common(&instruction.block())
            && match instruction.opcode() {
                LLVMPHI => instruction
                    .incoming_blocks()
                    .iter()
                    .all(|from| is_common(from) && self.has(from.end())),
                // Any other address may be on thread 0's stack.
                LLVMLoad => {
                    let base = instruction.operands()[0].base().0;
                    let is_for_all = base.is_constant() || base.as_parameter().is_some();
                    instruction.is_plain_access() && (is_for_all || self.is_private(base))
                }
                _ => is_pure(instruction),
            }
    }

    fn mailbox(&mut self, value: Instruction) -> Value {
        *self.mailboxes.entry(value).or_insert_with(|| {
            let module = value.function().module();
            let bytes = module.size_of(value.ty());
            let mailbox = shared_variable(module, "value", bytes, bytes.next_power_of_two() as u32);
            let mut after = value.next();
            while after.opcode() == LLVMPHI {
                after = after.next();
            }
            Builder::before(after).store(*value, mailbox);
            mailbox
        })
    }
}
