//! Makes the updates of an array atomic, if they are all that is done with it.
//!
//! ```text
//! a[k] = a[k] OPERATOR x              =>   atomic a[k] OPERATOR= x
//! if x > a[k] { a[k] = x }            =>   atomic a[k] max= x
//! ```

use crate::ir::Opcode::*;
use crate::ir::Update::{self, *};
use crate::ir::{Builder, Call, Function, Instruction, Predicate, Type, Value};
use crate::openmp::is_runtime;

/// The functions that are inlined to find the updates in them: how deep, and how long.
const DEEPEST_CALL: usize = 3;
const LONGEST_CALLEE: usize = 500;

pub struct Target {
    pub start: Value,
    pub element: Type,
    pub operator: Update,
    /// A copy for each thread would not fit in registers.
    pub is_large: bool,
}

/// A load and the store that puts its element back, combined with `value`.
struct Found {
    load: Instruction,
    store: Instruction,
    operator: Update,
    value: Value,
}

/// Returns the operator and the operands of an instruction that an atomic update could stand for.
pub fn operation(instruction: Instruction) -> Option<(Update, [Value; 2])> {
    let name = instruction
        .as_call()
        .map(Call::callee_name)
        .unwrap_or_default();
    let operator = match (
        instruction.opcode(),
        name.split('.').take(2).collect::<Vec<_>>().as_slice(),
    ) {
        (LLVMAdd, _) => LLVMAtomicRMWBinOpAdd,
        (LLVMSub, _) => LLVMAtomicRMWBinOpSub,
        (LLVMAnd, _) => LLVMAtomicRMWBinOpAnd,
        (LLVMOr, _) => LLVMAtomicRMWBinOpOr,
        (LLVMXor, _) => LLVMAtomicRMWBinOpXor,
        // The order of atomic additions differs from run to run, and with it the last bits.
        (LLVMFAdd, _) if instruction.may_reassociate() => LLVMAtomicRMWBinOpFAdd,
        (LLVMFSub, _) if instruction.may_reassociate() => LLVMAtomicRMWBinOpFSub,
        (_, ["llvm", "smin"]) => LLVMAtomicRMWBinOpMin,
        (_, ["llvm", "smax"]) => LLVMAtomicRMWBinOpMax,
        (_, ["llvm", "umin"]) => LLVMAtomicRMWBinOpUMin,
        (_, ["llvm", "umax"]) => LLVMAtomicRMWBinOpUMax,
        _ => return None,
    };
    Some((
        operator,
        [instruction.operands()[0], instruction.operands()[1]],
    ))
}

/// Returns the bits of the value that `operator` ignores, if the GPU updates so many `bytes` atomically.
pub fn identity(operator: Update, bytes: u64) -> Option<u64> {
    let ones = match bytes {
        4 => u32::MAX.into(),
        8 => u64::MAX,
        _ => return None,
    };
    Some(match operator {
        LLVMAtomicRMWBinOpAnd | LLVMAtomicRMWBinOpUMin => ones,
        LLVMAtomicRMWBinOpMin => ones >> 1,
        LLVMAtomicRMWBinOpMax => ones ^ ones >> 1,
        _ => 0,
    })
}

/// Simplifies `function`. Returns false if some target has another use, or is better off in registers.
pub fn make_atomic(function: Function, targets: &[Target]) -> bool {
    for _ in 0..=DEEPEST_CALL {
        function.simplify();
        if let Some(all) = targets.iter().map(updates_of).collect::<Option<Vec<_>>>() {
            let is_scattered = |it: &Found| is_read_from_memory(it.store.operands()[1], 0);
            let pays = |(target, updates): (&Target, &Vec<Found>)| {
                target.is_large || updates.iter().any(is_scattered)
            };
            let is_better = targets.iter().zip(&all).any(pays);
            for Found {
                load,
                store,
                operator,
                value,
            } in all.into_iter().flatten()
            {
                // The old arithmetic and any branch then have no effect, and are removed.
                let at = if load.block() == store.block() {
                    store
                } else {
                    load.block().end()
                };
                Builder::before(at).update(operator, store.operands()[1], value);
                store.erase();
            }
            return is_better;
        }
        let may_update = |call: &Call| {
            call.arguments().iter().any(|it| it.ty().space().is_some())
                && call.callee().is_some_and(|it| {
                    it.is_defined()
                        && !it.is_replaceable()
                        && !is_runtime(it)
                        && it.instructions().len() <= LONGEST_CALLEE
                })
        };
        function
            .calls()
            .into_iter()
            .filter(may_update)
            .for_each(|call| _ = call.inline());
    }
    false
}

/// Returns true if the index in an address depends on data.
fn is_read_from_memory(value: Value, depth: u32) -> bool {
    value.as_instruction().is_some_and(|it| match it.opcode() {
        LLVMLoad => true,
        LLVMPHI => false,
        LLVMCall
            if !it
                .as_call()
                .is_some_and(|it| it.callee_name().starts_with("llvm.")) =>
        {
            it.ty().space().is_none()
        }
        _ => {
            depth < 12
                && it
                    .operands()
                    .into_iter()
                    .any(|it| is_read_from_memory(it, depth + 1))
        }
    })
}

fn updates_of(target: &Target) -> Option<Vec<Found>> {
    let (mut accesses, mut open) = (Vec::new(), vec![target.start]);
    while let Some(address) = open.pop() {
        for user in address
            .users()
            .into_iter()
            .filter_map(Value::as_instruction)
        {
            match user.opcode() {
                LLVMGetElementPtr | LLVMAddrSpaceCast => open.push(*user),
                _ if user.is_plain_access() && user.operands().last() == Some(&address) => {
                    accesses.push(user)
                }
                _ => return None,
            }
        }
    }
    let (loads, stores): (Vec<_>, Vec<_>) =
        accesses.into_iter().partition(|it| it.opcode() == LLVMLoad);
    let found = |&store: &Instruction| {
        let update = combined(store).or_else(|| conditional(store))?;
        let operator = match update.operator {
            LLVMAtomicRMWBinOpSub => LLVMAtomicRMWBinOpAdd,
            LLVMAtomicRMWBinOpFSub => LLVMAtomicRMWBinOpFAdd,
            other => other,
        };
        // Another store could be to the same element.
        let later = update
            .load
            .block()
            .instructions()
            .into_iter()
            .skip_while(|&it| it != update.load);
        let is_whole = later
            .take_while(|&it| it != store)
            .all(|it| !stores.contains(&it));
        let is_right = operator == target.operator && update.load.ty() == target.element;
        (is_whole && is_right).then_some(update)
    };
    let updates: Vec<_> = stores.iter().map(found).collect::<Option<_>>()?;
    (updates.len() == loads.len()).then_some(updates)
}

/// Returns `value` if it is a load of the element that `store` writes, and has one use.
fn old_element(value: Value, store: Instruction) -> Option<Instruction> {
    let load = value
        .as_instruction()
        .filter(|it| it.opcode() == LLVMLoad)?;
    (load.operands()[0] == store.operands()[1] && load.users().len() == 1).then_some(load)
}

fn combined(store: Instruction) -> Option<Found> {
    let result = store.operands()[0]
        .as_instruction()
        .filter(|it| it.users().len() == 1)?;
    let (operator, [left, right]) = operation(result)?;
    let is_symmetric = !matches!(operator, LLVMAtomicRMWBinOpSub | LLVMAtomicRMWBinOpFSub);
    let swapped = || {
        old_element(right, store)
            .filter(|_| is_symmetric)
            .map(|load| (load, left))
    };
    let (load, value) = old_element(left, store)
        .map(|load| (load, right))
        .or_else(swapped)?;
    (load.block() == store.block()).then_some(Found {
        load,
        store,
        operator,
        value,
    })
}

fn conditional(store: Instruction) -> Option<Found> {
    use Predicate::*;
    let (block, value) = (store.block(), store.operands()[0]);
    let [before] = block.predecessors()[..] else {
        return None;
    };
    let ([then, otherwise], [join]) = (&before.successors()[..], &block.successors()[..]) else {
        return None;
    };
    let test = before.end().operands()[0]
        .as_instruction()
        .filter(|it| it.users().len() == 1)?;
    let (predicate, [left, right]) = (test.predicate()?, [0, 1].map(|it| test.operands()[it]));
    let load = old_element(if left == value { right } else { left }, store)
        .filter(|it| it.block() == before)?;
    let is_greater = match predicate {
        LLVMIntSGT | LLVMIntSGE | LLVMIntUGT | LLVMIntUGE => true,
        LLVMIntSLT | LLVMIntSLE | LLVMIntULT | LLVMIntULE => false,
        _ => return None,
    };
    let is_signed = matches!(predicate, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE);
    let operator = match (
        is_greater ^ (right == value) ^ (*otherwise == block),
        is_signed,
    ) {
        (true, true) => LLVMAtomicRMWBinOpMax,
        (true, false) => LLVMAtomicRMWBinOpUMax,
        (false, true) => LLVMAtomicRMWBinOpMin,
        (false, false) => LLVMAtomicRMWBinOpUMin,
    };
    // Nothing but the store may depend on the comparison.
    let is_alone = block.instructions().len() == 2
        && [then, otherwise].contains(&join)
        && join.instructions()[0].opcode() != LLVMPHI;
    (is_alone && [left, right].contains(&value)).then_some(Found {
        load,
        store,
        operator,
        value,
    })
}
