//! Removes the variables that the host would fill in from an image that never reads them.
//!
//! For `__llvm_rpc_client` the host has a thread poll while any kernel runs, and for the heap's
//! record it sets memory aside.

use device_rtl::abi::{rpc, setup};

use crate::ir::Module;

pub fn drop_unused(module: Module) {
    let names = setup::NAMES.into_iter().chain([rpc::CLIENT_NAME]);
    for variable in names.filter_map(|name| module.variable(&name.to_string_lossy())) {
        module.unpin(*variable);
        match variable.is_used() {
            true => module.pin(*variable),
            false => variable.erase(),
        }
    }
}
