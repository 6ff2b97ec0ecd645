//! Keeps procedures private to their image, as clang does with functions.
//!
//! Otherwise AMD's link must keep and compile each one for callers that cannot exist, beside its
//! copies in the kernels, and warns of the shared memory that it uses.

use crate::ir::Module;
use crate::ir::Visibility::LLVMHiddenVisibility;

pub fn hide(module: Module) {
    for function in module.definitions() {
        if !function.is_kernel() && !function.is_internal() {
            function.export(function.linkage(), LLVMHiddenVisibility);
        }
    }
}
