//! The ways round a loop that end in one of its back edges.

use std::collections::{HashMap, HashSet};

use crate::ir::Opcode::*;
use crate::ir::{Block, Function, Instruction, Value};

/// Returns edges, each from a latch to a header, without which the function has no loop.
pub fn back_edges(function: Function) -> Vec<(Block, Block)> {
    let entry = function.first_instruction().block();
    let (mut found, mut seen) = (Vec::new(), HashSet::from([entry]));
    let (mut path, mut on_path) = (vec![(entry, entry.successors())], seen.clone());
    while let Some((block, left)) = path.last_mut() {
        let block = *block;
        match left.pop() {
            Some(next) if seen.insert(next) => {
                on_path.insert(next);
                path.push((next, next.successors()));
            }
            Some(next) if on_path.contains(&next) && !found.contains(&(block, next)) => {
                found.push((block, next))
            }
            Some(_) => {}
            None => {
                on_path.remove(&block);
                path.pop();
            }
        }
    }
    found
}

pub struct Cycle {
    pub header: Block,
    pub latch: Block,
    /// The predecessors of each of its blocks, within one round.
    before: HashMap<Block, Vec<Block>>,
    pub code: Vec<Instruction>,
}

impl Cycle {
    pub fn new(latch: Block, header: Block) -> Self {
        let mut before: HashMap<_, Vec<_>> = HashMap::new();
        for block in Block::walk(&[header], |_| true) {
            for next in block.successors().into_iter().filter(|&it| it != header) {
                before.entry(next).or_default().push(block);
            }
        }
        before.insert(header, Vec::new());
        let mut cycle = Self {
            header,
            latch,
            before,
            code: Vec::new(),
        };
        let blocks = cycle.leading_to(latch);
        cycle.before.retain(|it, _| blocks.contains(it));
        cycle.code = header.end().function().instructions();
        cycle.code.retain(|it| blocks.contains(&it.block()));
        cycle
    }

    pub fn has(&self, block: Block) -> bool {
        self.before.contains_key(&block)
    }

    /// Returns the instruction that `value` is, if that is in the loop.
    pub fn own(&self, value: Value) -> Option<Instruction> {
        value.as_instruction().filter(|it| self.has(it.block()))
    }

    /// Returns `block`, and those that can come before it in a round.
    pub fn leading_to(&self, block: Block) -> HashSet<Block> {
        let (mut found, mut open) = (HashSet::new(), vec![block]);
        while let Some(block) = open.pop() {
            if let Some(before) = self.before.get(&block).filter(|_| found.insert(block)) {
                open.extend(before);
            }
        }
        found
    }

    pub fn is_in_every_round(&self, block: Block) -> bool {
        !Block::walk(&[self.header], |it| it != block && self.has(it)).contains(&self.latch)
    }

    /// Returns the conditions of the branches that can come before `block` in a round.
    pub fn conditions_before(&self, block: Block) -> Vec<Value> {
        let earlier = self.leading_to(block).into_iter().filter(|&it| it != block);
        earlier.filter_map(condition).collect()
    }

    /// Returns tests that every round makes, each with the result that leaves the cycle. A way out that
    /// only stops the kernel is none.
    pub fn exits(&self) -> Vec<(Value, bool)> {
        let mut tests = Vec::new();
        for branch in self.code.iter().filter(|it| it.opcode() == LLVMBr) {
            let block = branch.block();
            for (way, when) in block.successors().into_iter().zip([true, false]) {
                let leaves = !self.has(way) && way.end().opcode() != LLVMUnreachable;
                if let Some(test) =
                    condition(block).filter(|_| leaves && self.is_in_every_round(block))
                {
                    sufficient(test, when, &mut tests);
                }
            }
        }
        tests
    }
}

pub fn condition(block: Block) -> Option<Value> {
    (block.successors().len() > 1).then(|| block.end().operands()[0])
}

/// Adds the parts of `test` of which each alone can give it the result `when`.
fn sufficient(test: Value, when: bool, found: &mut Vec<(Value, bool)>) {
    let is = |value: Value, truth: bool| value.as_integer().is_some_and(|it| (it != 0) == truth);
    let parts = test.as_instruction().map(|it| (it.opcode(), it.operands()));
    let (left, right) = match parts
        .as_ref()
        .map(|(opcode, operands)| (*opcode, &operands[..]))
    {
        Some((LLVMXor, &[inner, one])) if is(one, true) => return sufficient(inner, !when, found),
        Some((LLVMOr, &[left, right])) if when => (left, right),
        Some((LLVMAnd, &[left, right])) if !when => (left, right),
        Some((LLVMSelect, &[left, yes, right])) if when && is(yes, true) => (left, right),
        Some((LLVMSelect, &[left, right, no])) if !when && is(no, false) => (left, right),
        _ => return found.push((test, when)),
    };
    sufficient(left, when, found);
    sufficient(right, when, found);
}
