//! Keeps the reads of code that one thread runs inside that thread's branch.
//!
//! LLVM may move a read out of a branch, so that all threads make it while one writes. The value is
//! never used, but a race checker, the simulator's or a vendor's, would report the user's program.

use crate::ir::Opcode::LLVMPHI;
use crate::ir::{Block, Builder, Module, Vendor};
use crate::openmp::ways_to_result;

/// Emits no code, and cannot be moved.
const MARK: &str = "llvm.sideeffect";

pub fn forbid_in(block: Block) {
    let first = block
        .instructions()
        .into_iter()
        .find(|it| it.opcode() != LLVMPHI);
    if let Some(first) =
        first.filter(|it| it.as_call().is_none_or(|call| call.callee_name() != MARK))
    {
        Builder::before(first).call_named(MARK, first.function().module().void(), &[]);
    }
}

/// As `forbid_in`, for a block whose addresses may mean nothing in the other threads.
///
/// AMD's back end lets a warp run through a short block with no lane active, and its scalar loads
/// are made all the same. It keeps the jump over a block that has assembly.
pub fn forbid_even_without_lanes(block: Block) {
    forbid_in(block);
    let mark = block
        .instructions()
        .into_iter()
        .find(|it| it.opcode() != LLVMPHI);
    if let Some(mark) = mark.filter(|it| it.function().module().vendor() == Some(Vendor::Amd)) {
        Builder::before(mark.next()).assembly("");
    }
}

/// Marks the code with which one thread adds a reduction's result to the original variable.
pub fn forbid_after_reductions(module: Module) {
    for (_, block) in module.definitions().into_iter().flat_map(ways_to_result) {
        forbid_in(block);
    }
}
