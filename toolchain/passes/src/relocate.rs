//! Moves a variable off the stack.

use std::collections::HashSet;

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Instruction, Value};

pub fn size(local: Instruction) -> Option<u64> {
    let (content, count) = local.allocation()?;
    local
        .function()
        .module()
        .size_of(content)
        .checked_mul(count.as_integer()?.try_into().ok()?)
}

fn users(value: Value) -> impl Iterator<Item = Instruction> {
    let mut seen = HashSet::new();
    let users = value.users().into_iter().filter_map(Value::as_instruction);
    users.filter(move |&user| seen.insert(user))
}

fn derives_address(user: Instruction) -> bool {
    matches!(user.opcode(), LLVMGetElementPtr | LLVMPHI | LLVMSelect)
}

/// On AMD, an address on the stack has a type of its own. Returns `local`, and then all that may have
/// that type because of it.
fn stack_addresses(local: Instruction) -> Vec<Instruction> {
    let (mut all, mut seen, mut done) = (vec![local], HashSet::new(), 0);
    while let Some(&address) = all.get(done).filter(|_| local.ty().space() != Some(0)) {
        all.extend(users(*address).filter(|&it| derives_address(it) && seen.insert(it)));
        done += 1;
    }
    all
}

pub fn can_leave_stack(local: Instruction) -> bool {
    let can_be_generic = |address: Instruction| {
        users(*address).all(|user| match user.opcode() {
            LLVMAddrSpaceCast | LLVMLoad | LLVMICmp => true,
            LLVMStore => user.operands()[0] != *address,
            _ if derives_address(user) => user.ty() == local.ty(),
            _ => user
                .as_call()
                .is_some_and(|it| is_marker(it) || it.callee_name().starts_with("llvm.mem")),
        })
    };
    size(local).is_some()
        && (local.ty().space() == Some(0) || stack_addresses(local).into_iter().all(can_be_generic))
}

fn is_marker(call: Call) -> bool {
    call.callee_name().starts_with("llvm.lifetime.")
}

/// Puts the generic `address` in the place of an `alloca` that `can_leave_stack`.
pub fn relocate(local: Instruction, address: Value) {
    let (addresses, stack) = (stack_addresses(local), local.ty());
    let mut seen = HashSet::new();
    let all = addresses.iter().flat_map(|&it| users(*it));
    let all: Vec<_> = all.filter(|&it| seen.insert(it)).collect();
    for derived in &addresses[1..] {
        derived.set_type(address.ty());
    }
    for user in all {
        if user.as_call().is_some_and(is_marker) {
            user.erase();
            continue;
        }
        let joins = derives_address(user) || user.opcode() == LLVMICmp;
        for (place, operand) in user.operands().into_iter().enumerate() {
            if operand == *local {
                user.set_operand(place, address);
            } else if joins && operand.ty() == stack && stack != address.ty() {
                user.set_operand(place, made_generic(user, place));
            }
        }
        match (user.opcode(), user.as_call()) {
            (LLVMAddrSpaceCast, _) if user.ty() == address.ty() => {
                user.replace_with(user.operands()[0])
            }
            (_, Some(call)) if call.callee_name().starts_with("llvm.mem") => {
                call.fit_copy_to_arguments()
            }
            _ => {}
        }
    }
    // A debugger's description of the variable is no user.
    if local.ty() == address.ty() {
        local.replace_uses_with(address);
    }
    local.erase();
}

/// Returns an operand that points into another variable on the stack, as a generic address.
fn made_generic(user: Instruction, place: usize) -> Value {
    let operands = user.operands();
    let at = match user.opcode() {
        LLVMPHI => {
            // All entries for one block must be the same value.
            let blocks = user.incoming_blocks();
            if let Some(same) = blocks[..place].iter().position(|&it| it == blocks[place]) {
                return operands[same];
            }
            blocks[place].end()
        }
        _ => user,
    };
    Builder::before(at).cast_pointer(operands[place], user.function().module().pointer())
}
