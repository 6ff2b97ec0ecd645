//! Removes `__llvm_rpc_client` from an image that cannot print.
//!
//! The host looks for that name, and if it is there has a thread poll while any kernel runs.

use crate::ir::Module;

pub fn drop_unused(module: Module) {
    if let Some(client) = module
        .variable("__llvm_rpc_client")
        .filter(|it| !it.is_used())
    {
        client.erase();
    }
}
