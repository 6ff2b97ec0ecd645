//! Prepares the archive's main member for a summary.
//!
//! With one, the link drops the unused parts of the runtime before it reads them.

use crate::ir::Linkage::LLVMExternalLinkage;
use crate::ir::Module;
use crate::ir::Visibility::LLVMHiddenVisibility;

pub fn prepare(module: Module) {
    module.add_flag("ThinLTO", module.int(32).constant(0));
    // This pulls in the member that `device-rtl/kept.ll` becomes.
    let kept = module.declare("__lanework_kept", module.void(), &[]);
    kept.export(LLVMExternalLinkage, LLVMHiddenVisibility);
}
