//! Prepares the runtime for the link that takes it.
//!
//! The archive's main member gets a summary. With one, the link drops the unused parts of the runtime before it reads them.

use crate::ir::Linkage::LLVMExternalLinkage;
use crate::ir::Module;
use crate::ir::Visibility::LLVMHiddenVisibility;
use crate::lower;

pub fn prepare(module: Module) {
    module.add_flag("ThinLTO", module.int(32).constant(0));
    // This pulls in the member that `device-rtl/kept.ll` becomes.
    let kept = module.declare("__lanework_kept", module.void(), &[]);
    kept.export(LLVMExternalLinkage, LLVMHiddenVisibility);
}

/// Without LTO, clang gives a source file only the functions that it calls, and those that are pinned.
pub fn pin_for_each_file(module: Module) {
    for function in lower::called(module) {
        module.pin(*function);
    }
}
