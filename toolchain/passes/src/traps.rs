//! Tells the runtime of a program's own traps on AMD: `llvm.trap` becomes `__lanework_trap`.
//!
//! In lockstep, the compiler may hold back a lane that traps until the rest of its warp has
//! finished. The runtime's waits look for such lanes, but only in a program that links that call.

use crate::ir::{Module, Vendor};
use crate::openmp::redirect;

/// How the name of a C++ deleting destructor ends. An abstract class has one that only traps, and
/// that no valid program calls.
const DELETING_DESTRUCTOR: &str = "D0Ev";

pub fn report(module: Module) {
    if module.vendor() != Some(Vendor::Amd) {
        return;
    }
    for trap in module.calls_of("llvm.trap") {
        let function = trap.function();
        if !(function.name().ends_with(DELETING_DESTRUCTOR) && function.calls().len() == 1) {
            redirect(trap, "__lanework_trap");
            trap.attributes().add("noreturn");
        }
    }
}
