//! Mends the lines that `-g` gives to flang's code.
//!
//! - A reduction's callbacks have the lines of another function, and some calls have none. LLVM finds
//!   the module broken once it has inlined the one at the other.
//! - `ptxas` refuses to optimize code that has more debug information than lines. `flang-driver` asks
//!   for lines alone, but flang then marks the file as one that emits nothing.

use crate::ir::{Module, Vendor};

pub fn mend(module: Module) {
    for function in module.definitions() {
        for instruction in function.instructions() {
            instruction.fit_line_to_function();
        }
    }
    if module.vendor() == Some(Vendor::Nvidia) {
        module.emit_lines();
    }
}
