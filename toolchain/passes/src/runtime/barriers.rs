//! Tells OpenMPOpt what the one call in a function is: in the section `lanework.aligned`, a barrier
//! that all threads meet at; in `lanework.nosync`, no barrier.

use super::{dissolve, request};
use crate::ir::Module;

pub fn mark(module: Module) {
    for function in module.definitions() {
        let is_aligned = match request(*function).as_deref() {
            Some("aligned") => true,
            Some("nosync") => false,
            _ => continue,
        };
        dissolve(function);
        for call in function.calls() {
            let attributes = call.attributes().clear();
            if is_aligned {
                attributes.set("llvm.assume", "ompx_aligned_barrier");
            } else {
                attributes.add("nosync");
            }
        }
    }
}
