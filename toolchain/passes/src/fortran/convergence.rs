//! Marks every function as `convergent`.
//!
//! flang marks none, so LLVM could move a call that waits for other lanes into a branch. LLVM drops
//! the mark again where it can show that there is no such call.

use crate::ir::Module;

pub fn mark(module: Module) {
    for function in module.functions() {
        if !function.is_intrinsic() {
            function.attributes().add("convergent");
        }
    }
}
