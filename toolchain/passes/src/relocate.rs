//! Moves a variable off the stack.

use std::collections::HashSet;

use crate::ir::Opcode::*;
use crate::ir::{Call, Instruction, Value};

pub fn size(local: Instruction) -> Option<u64> {
    let (content, count) = local.allocation()?;
    local
        .function()
        .module()
        .size_of(content)
        .checked_mul(count.as_integer()?.try_into().ok()?)
}

pub fn can_leave_stack(local: Instruction) -> bool {
    /// On AMD, an address on the stack has a type of its own, which not every user can do without.
    fn can_be_generic(address: Value) -> bool {
        address
            .users()
            .into_iter()
            .filter_map(Value::as_instruction)
            .all(|user| match user.opcode() {
                LLVMAddrSpaceCast | LLVMLoad => true,
                LLVMStore => user.operands()[0] != address,
                LLVMGetElementPtr => can_be_generic(*user),
                _ => user
                    .as_call()
                    .is_some_and(|it| is_marker(it) || it.callee_name().starts_with("llvm.mem")),
            })
    }
    size(local).is_some() && (local.ty().space() == Some(0) || can_be_generic(*local))
}

fn is_marker(call: Call) -> bool {
    call.callee_name().starts_with("llvm.lifetime.")
}

/// Puts the generic `address` in the place of an `alloca` that `can_leave_stack`.
pub fn relocate(local: Instruction, address: Value) {
    fn rewrite(old: Value, new: Value) {
        let mut users: Vec<_> = old
            .users()
            .into_iter()
            .filter_map(Value::as_instruction)
            .collect();
        let mut seen = HashSet::new();
        users.retain(|&user| seen.insert(user));
        for user in users {
            match (user.opcode(), user.as_call()) {
                (_, Some(call)) if is_marker(call) => call.erase(),
                (LLVMAddrSpaceCast, _) if user.ty() == new.ty() => user.replace_with(new),
                (LLVMGetElementPtr, _) if user.ty() != new.ty() => {
                    user.rebase(new);
                    rewrite(*user, *user);
                }
                (_, call) => {
                    let places = user
                        .operands()
                        .into_iter()
                        .enumerate()
                        .filter(|&(_, it)| it == old);
                    places.for_each(|(place, _)| user.set_operand(place, new));
                    call.filter(|it| it.callee_name().starts_with("llvm.mem"))
                        .inspect(|it| it.fit_copy_to_arguments());
                }
            }
        }
    }
    rewrite(*local, address);
    // A debugger's description of the variable is no user.
    if local.ty() == address.ty() {
        local.replace_uses_with(address);
    }
    local.erase();
}
