//! Marks each call as `convergent`, which LLVM drops again where it can show that it is needless.

use crate::ir::{Function, Module};

/// The intrinsics that exchange values between lanes. They order no memory, but unless it is told
/// so, OpenMPOpt stops following the runtime's state at each.
const EXCHANGES: [&str; 7] = [
    "llvm.nvvm.shfl",
    "llvm.nvvm.vote",
    "llvm.nvvm.activemask",
    "llvm.amdgcn.ds.bpermute",
    "llvm.amdgcn.update.dpp",
    "llvm.amdgcn.ballot",
    "llvm.amdgcn.readfirstlane",
];

pub fn mark(module: Module) {
    for call in module.functions().into_iter().flat_map(Function::calls) {
        let name = call.callee_name();
        if EXCHANGES.iter().any(|start| name.starts_with(start)) {
            call.attributes().clear().add("nosync");
        } else if !name.starts_with("llvm.") && !call.target().is_assembly() {
            // This also drops the `noinline` that rustc copies from a function to its calls.
            call.attributes().clear().add("convergent").add("nounwind");
        }
    }
}
