//! What an instruction of sequential code does that other threads could notice.

use crate::ir::Opcode::*;
use crate::ir::{Call, Instruction, Value};

/// What is done to memory that other threads can reach.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Reads,
    Writes,
}

/// How the names start of the runtime's functions that give all threads of a block the same answer,
/// and change only the caller's variables. No construct uses the thread's number that it is passed.
const SAME_FOR_ALL: [&str; 6] = [
    "__kmpc_distribute_static_init",
    "__kmpc_distribute_static_fini",
    "__kmpc_get_hardware_num_threads_in_block",
    "__kmpc_global_thread_num",
    "omp_get_num_teams",
    "omp_get_team_num",
];

pub fn is_on_stack(address: Value) -> bool {
    address
        .base()
        .0
        .as_instruction()
        .is_some_and(|it| it.allocation().is_some())
}

pub fn is_same_for_all(call: Call) -> bool {
    let name = call.callee_name();
    // A GPU's own intrinsics may ask which thread this is.
    let is_arithmetic = name.starts_with("llvm.")
        && !["llvm.nvvm.", "llvm.amdgcn."]
            .iter()
            .any(|start| name.starts_with(start))
        && call
            .callee()
            .is_some_and(|it| it.attributes().has("speculatable"));
    is_arithmetic || SAME_FOR_ALL.iter().any(|start| name.starts_with(start))
}

/// Returns true if the result follows from the operands alone, and nothing else happens.
pub fn is_pure(instruction: Instruction) -> bool {
    match (instruction.opcode(), instruction.as_call()) {
        (_, Some(call)) => is_same_for_all(call) && !call.callee_name().contains("_static_init"),
        (LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence, _) => false,
        (LLVMAlloca | LLVMVAArg | LLVMPHI, _) => false,
        _ => instruction != instruction.block().end(),
    }
}

pub fn of(instruction: Instruction) -> Effect {
    let operands = instruction.operands();
    match (instruction.opcode(), instruction.as_call()) {
        (_, Some(call)) if call.callee_name().contains("_static_init") => {
            let mut addresses = operands[3..7].iter();
            if is_same_for_all(call) && addresses.all(|&it| is_on_stack(it)) {
                Effect::None
            } else {
                Effect::Writes
            }
        }
        (_, Some(call)) => {
            let is_hint = [
                "llvm.assume",
                "llvm.sideeffect",
                "llvm.experimental.noalias",
            ]
            .iter()
            .any(|it| call.callee_name().starts_with(it));
            if is_hint || is_same_for_all(call) {
                Effect::None
            } else {
                Effect::Writes
            }
        }
        (LLVMLoad, _) if is_on_stack(operands[0]) => Effect::None,
        (LLVMStore, _) if is_on_stack(operands[1]) => Effect::None,
        (LLVMLoad, _) if instruction.is_plain_access() => Effect::Reads,
        (LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence, _) => Effect::Writes,
        _ => Effect::None,
    }
}
