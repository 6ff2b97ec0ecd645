//! Whether a loop waits for another thread.
//!
//! It does if a branch in it depends on a *watch*: a read that sees what others write meanwhile. But
//! not if every round makes a test that ends it without their help:
//!
//! | The test | As in |
//! |---|---|
//! | Changes from round to round, and depends on no watch | `for (p = list; p; p = p->next)` |
//! | Compares a counter | `for (i = 0; i < *limit; i++)` |
//! | Compares a ticket that the round draws | `while (atomic_fetch_add(next, 1) < n)` |
//! | Is the success of a `cmpxchg` that expects what it last read | A lock-free retry |
//!
//! A doubt counts as a wait, which is always safe.

use std::collections::HashSet;

use super::cycle::{Cycle, condition};
use crate::hardware::stack_addresses::is_surely_on_stack;
use crate::ir::Opcode::*;
use crate::ir::Update::{LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpSub};
use crate::ir::{Call, Instruction, Value};

/// How the names start of the runtime's functions that watch memory.
const WATCHES: [&str; 3] = [
    "__atomic_load",
    "__atomic_exchange",
    "__kmpc_cancellationpoint",
];
/// After these, a plain load is a watch too.
const FLUSHES: [&str; 4] = [
    "__kmpc_flush",
    "__kmpc_critical",
    "omp_set_lock",
    "omp_set_nest_lock",
];

fn calls_one_of(instruction: Instruction, starts: &[&str]) -> bool {
    let name = instruction.as_call().map(Call::callee_name);
    name.is_some_and(|name| starts.iter().any(|it| name.starts_with(it)))
}

fn is_watch(read: Instruction) -> bool {
    let is_shared = read
        .accessed()
        .is_some_and(|it| (read.is_atomic() || read.is_volatile()) && !is_surely_on_stack(it));
    is_shared && !read.users().is_empty() || calls_one_of(read, &WATCHES)
}

fn is_flush(instruction: Instruction) -> bool {
    instruction.opcode() == LLVMFence || calls_one_of(instruction, &FLUSHES)
}

/// A loop that leads to no such instruction does not wait.
pub fn sees_others(instruction: Instruction) -> bool {
    is_watch(instruction) || is_flush(instruction)
}

pub struct Loop<'a> {
    pub cycle: Cycle,
    /// Returns true for a call of the user's that may see other threads' writes.
    pub is_watching_call: &'a dyn Fn(Call) -> bool,
}

impl Loop<'_> {
    pub fn waits(&self) -> bool {
        let cycle = &self.cycle;
        let is_barrier =
            |it: &Instruction| calls_one_of(*it, &["__kmpc_barrier", "__kmpc_cancel_barrier"]);
        let has_barrier = cycle
            .code
            .iter()
            .filter(|it| is_barrier(it))
            .any(|it| cycle.is_in_every_round(it.block()));
        let watches = self.watches();
        let is_watching = |sources: &HashSet<Instruction>| !sources.is_disjoint(&watches);
        let ends_alone = |(test, when): (Value, bool)| {
            let sources = self.sources(vec![test]);
            !is_watching(&sources) && sources.iter().any(|&it| self.varies(it))
                || self.compares_counter(test)
                || self.is_retry(test, when)
        };
        let ends = cycle.code.iter().filter(|it| it.block().end() == **it);
        let conditions = ends.filter_map(|it| condition(it.block())).collect();
        !has_barrier
            && is_watching(&self.sources(conditions))
            && !cycle.exits().into_iter().any(ends_alone)
    }

    pub fn is_counted(&self) -> bool {
        let mut exits = self.cycle.exits().into_iter();
        exits.any(|(test, _)| self.compares_counter(test))
    }

    fn watches(&self) -> HashSet<Instruction> {
        let code = self.cycle.code.iter().copied();
        let is_watching_call = |it: Instruction| it.as_call().is_some_and(self.is_watching_call);
        let flushes = code.clone().any(|it| is_flush(it) || is_watching_call(it));
        let is_fixed = |address| {
            !self
                .sources(vec![address])
                .iter()
                .any(|&it| self.is_carried(it))
        };
        let polls = |it: Instruction| {
            flushes
                && it.opcode() == LLVMLoad
                && it
                    .accessed()
                    .is_some_and(|it| !is_surely_on_stack(it) && is_fixed(it))
        };
        code.filter(|&it| is_watch(it) && !self.is_ticket(it) || is_watching_call(it) || polls(it))
            .collect()
    }

    /// Returns the instructions of the loop on which `values` depend.
    fn sources(&self, mut open: Vec<Value>) -> HashSet<Instruction> {
        let (cycle, mut found) = (&self.cycle, HashSet::new());
        while let Some(value) = open.pop() {
            let Some(source) = cycle.own(value).filter(|&it| found.insert(it)) else {
                continue;
            };
            match source.opcode() {
                LLVMPHI if self.is_carried(source) => open.extend(self.next_value(source)),
                LLVMPHI => {
                    open.extend(source.operands());
                    open.extend(cycle.conditions_before(source.block()));
                }
                LLVMStore => {
                    open.push(source.operands()[0]);
                    open.extend(cycle.conditions_before(source.block()));
                }
                LLVMLoad if !source.is_atomic() => {
                    open.extend(source.operands());
                    open.extend(self.writers(source.operands()[0]).map(|it| *it));
                }
                _ => open.extend(source.operands()),
            }
        }
        found
    }

    /// Returns the loop's stores and calls that may write a watched value to `address`.
    fn writers(&self, address: Value) -> impl Iterator<Item = Instruction> {
        let variable = |address: Value| is_surely_on_stack(address).then(|| address.base().0);
        let own = variable(address);
        self.cycle
            .code
            .iter()
            .copied()
            .filter(move |&it| match it.as_call() {
                Some(call) => (self.is_watching_call)(call) || calls_one_of(it, &WATCHES),
                None => it.opcode() == LLVMStore && variable(it.operands()[1]) == own,
            })
    }

    /// Returns true for a value that one round hands to the next.
    fn is_carried(&self, instruction: Instruction) -> bool {
        instruction.opcode() == LLVMPHI && instruction.block() == self.cycle.header
    }

    fn next_value(&self, phi: Instruction) -> Option<Value> {
        let mut ways = phi.operands().into_iter().zip(phi.incoming_blocks());
        ways.find_map(|(value, from)| (from == self.cycle.latch).then_some(value))
    }

    /// Returns true for what the thread itself changes in each round.
    fn varies(&self, source: Instruction) -> bool {
        match source.opcode() {
            LLVMPHI => {
                self.is_carried(source)
                    && self
                        .next_value(source)
                        .and_then(|it| self.cycle.own(it))
                        .is_some_and(|it| it != source)
            }
            LLVMStore => self.cycle.is_in_every_round(source.block()),
            _ => {
                self.is_ticket(source)
                    || source
                        .as_call()
                        .is_some_and(|it| it.callee_name().contains("dispatch_next"))
            }
        }
    }

    /// Returns true for an atomic step of a counter that nothing in the loop takes back.
    fn is_ticket(&self, draw: Instruction) -> bool {
        let is_step = matches!(
            draw.update(),
            Some((LLVMAtomicRMWBinOpAdd | LLVMAtomicRMWBinOpSub, _))
        );
        let is_rival = |it: &Instruction| {
            *it != draw && it.opcode() != LLVMLoad && it.accessed() == draw.accessed()
        };
        let tests_equality = |it: Value| {
            it.as_instruction()
                .is_some_and(|it| it.tests_equality().is_some())
        };
        is_step
            && !draw.operands()[1].is_zero()
            && !self.cycle.code.iter().any(is_rival)
            && !draw.users().into_iter().any(tests_equality)
    }

    fn compares_counter(&self, test: Value) -> bool {
        let first_operand = |value: Value, opcodes: &[_]| {
            self.cycle
                .own(value)
                .filter(|it| opcodes.contains(&it.opcode()))
                .map(|it| it.operands()[0])
        };
        let before_step = |value| first_operand(value, &[LLVMAdd, LLVMSub]);
        let is_counter = |side: Value| {
            let side = first_operand(side, &[LLVMZExt, LLVMSExt, LLVMTrunc]).unwrap_or(side);
            let phi = self
                .cycle
                .own(before_step(side).unwrap_or(side))
                .filter(|&it| self.is_carried(it));
            let step = phi
                .and_then(|it| self.next_value(it))
                .filter(|&it| before_step(it) == phi.map(|it| *it));
            step.and_then(Value::as_instruction)
                .is_some_and(|it| self.cycle.own(it.operands()[1]).is_none())
        };
        self.cycle
            .own(test)
            .is_some_and(|it| it.opcode() == LLVMICmp && it.operands().into_iter().any(is_counter))
    }

    fn is_retry(&self, test: Value, when: bool) -> bool {
        // Of the two parts of its result, only the success is a truth value.
        let Some(exchange) = self.exchange_of(test).filter(|_| when) else {
            return false;
        };
        let (mut open, mut seen, mut has_read) =
            (vec![exchange.operands()[1]], HashSet::new(), false);
        while let Some(value) = open.pop() {
            let Some(source) = self.cycle.own(value) else {
                return false;
            };
            match source.opcode() {
                _ if !seen.insert(source) => {}
                LLVMPHI if self.is_carried(source) => open.extend(self.next_value(source)),
                LLVMSelect => open.extend(&source.operands()[1..]),
                LLVMPHI | LLVMBitCast | LLVMFreeze | LLVMIntToPtr | LLVMPtrToInt => {
                    open.extend(source.operands())
                }
                LLVMLoad if source.accessed() == exchange.accessed() => has_read = true,
                _ if self.exchange_of(value) == Some(exchange) => has_read = true,
                _ => return false,
            }
        }
        has_read
    }

    /// Returns the `cmpxchg` of whose result `part` is a part.
    fn exchange_of(&self, part: Value) -> Option<Instruction> {
        let part = self
            .cycle
            .own(part)
            .filter(|it| it.opcode() == LLVMExtractValue)?;
        self.cycle
            .own(part.operands()[0])
            .filter(|it| it.opcode() == LLVMAtomicCmpXchg)
    }
}
