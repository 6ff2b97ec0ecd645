//! Marks each call as `convergent`, which LLVM drops again where it can show that it is needless.

use crate::ir::{Function, Module};

pub fn mark(module: Module) {
    for call in module.functions().into_iter().flat_map(Function::calls) {
        if !call.callee_name().starts_with("llvm.") && !call.target().is_assembly() {
            // This also drops the `noinline` that rustc copies from a function to its calls.
            call.attributes().clear().add("convergent").add("nounwind");
        }
    }
}
