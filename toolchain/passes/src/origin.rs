//! Where a value comes from, in code that is as the front end made it.
//!
//! There each variable and parameter is in a *slot*: an `alloca` that is stored to and loaded from.

use crate::ir::Opcode::*;
use crate::ir::{Instruction, Value};

/// Returns what uses a value that is loaded from `slot`.
pub fn readers(slot: Value) -> Vec<Instruction> {
    let users = accesses(slot).0.into_iter().flat_map(|it| it.users());
    users.filter_map(Value::as_instruction).collect()
}

/// Returns the loads from `address` and the stores to it. Any other user is left out.
pub fn accesses(address: Value) -> (Vec<Instruction>, Vec<Instruction>) {
    let users = address
        .users()
        .into_iter()
        .filter_map(Value::as_instruction);
    let is_access = |it: &Instruction| match it.opcode() {
        LLVMStore => it.operands()[1] == address,
        opcode => opcode == LLVMLoad,
    };
    users
        .filter(is_access)
        .partition(|it| it.opcode() == LLVMLoad)
}

/// Returns the values that are stored in the slot which `load` reads, if nothing else can change it.
pub fn stored_for(load: Instruction) -> Option<Vec<Value>> {
    let slot = (load.opcode() == LLVMLoad).then(|| load.operands()[0])?;
    slot.without_cast().as_instruction()?.allocation()?;
    let (loads, stores) = accesses(slot);
    let is_marker = |it: &Value| {
        it.as_call()
            .is_some_and(|it| it.callee_name().starts_with("llvm.lifetime."))
    };
    let markers = slot.users().into_iter().filter(is_marker).count();
    let is_all = loads.len() + stores.len() + markers == slot.users().len();
    is_all.then(|| stores.iter().map(|store| store.operands()[0]).collect())
}

/// Returns the integer or pointer that `value` is only a conversion of.
pub fn unconverted(value: Value) -> Value {
    match value.as_instruction() {
        Some(cast)
            if matches!(
                cast.opcode(),
                LLVMZExt | LLVMSExt | LLVMTrunc | LLVMIntToPtr
            ) =>
        {
            unconverted(cast.operands()[0])
        }
        _ => value,
    }
}

/// Returns true if `value` follows from constants and the kernel's arguments alone, so that it is
/// the same in every team.
pub fn is_same_in_league(value: Value) -> bool {
    /// Real clauses are a few steps from the arguments. The bound ends a walk round a loop.
    const MOST_STEPS: u32 = 24;

    fn follow(value: Value, steps: u32) -> bool {
        let all = |values: Vec<Value>| {
            steps < MOST_STEPS && values.into_iter().all(|it| follow(it, steps + 1))
        };
        if let Some((function, place)) = value.as_parameter() {
            return match function.callers()[..] {
                [call] if function.is_internal() && function.users().len() == 1 => {
                    all(vec![call.arguments()[place]])
                }
                _ => function.is_kernel(),
            };
        }
        let Some(instruction) = value.as_instruction() else {
            return value.as_integer().is_some();
        };
        match instruction.opcode() {
            LLVMLoad => {
                stored_for(instruction).is_some_and(|values| values.len() == 1 && all(values))
            }
            LLVMZExt | LLVMSExt | LLVMTrunc | LLVMICmp | LLVMAnd | LLVMAdd | LLVMSub | LLVMMul => {
                all(instruction.operands())
            }
            _ => false,
        }
    }
    follow(value, 0)
}
