//! A function in the section `lanework.global_argument` takes the address of a global variable.
//!
//! On AMD the compiler passes that as `ptr addrspace(1)`, which Rust has no type for. So the name
//! goes to a function that takes such a pointer and passes it on as a generic one.

use super::{forward, request};
use crate::ir::{Module, Vendor};

pub fn take_global_addresses(module: Module) {
    for function in module.definitions() {
        if request(*function).as_deref() != Some("global_argument") {
            continue;
        }
        function.clear_section();
        if module.vendor() == Some(Vendor::Amd) {
            let name = function.name();
            function.rename(&format!("_R{name}"));
            let signature = function.result().returned_from(&[module.pointer_into(1)]);
            let outer = module.add_function(&name, signature);
            outer.attributes().copy_from(function.attributes());
            forward(outer, function);
        }
    }
}
