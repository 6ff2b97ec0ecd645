//! Keeps the lines of optimized code for NVIDIA.
//!
//! `ptxas` refuses to optimize code that has more debug information than lines. `flang-driver` asks
//! for lines alone, but flang then marks the file as one that emits nothing.

use crate::ir::{Module, Vendor};

pub fn keep(module: Module) {
    if module.vendor() == Some(Vendor::Nvidia) {
        module.emit_lines();
    }
}
