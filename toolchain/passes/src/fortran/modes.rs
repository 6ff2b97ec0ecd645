//! Makes a kernel generic if it would be wrong as SPMD.
//!
//! flang marks a kernel as SPMD whatever stands beside its one loop, so that every thread runs
//! those statements, each on its own copy of the locals.

use device_rtl::abi::ExecMode;

use super::effects::Effects;
use crate::ir::Module;
use crate::openmp::Kernel;

pub fn settle(module: Module) {
    for kernel in Kernel::all(module) {
        kernel.function.attributes().set(Kernel::SETTLED, "");
        // flang sets both flags for `teams distribute` around `parallel do`.
        let repeats_region = kernel.mode() == ExecMode::GENERIC | ExecMode::SPMD;
        if kernel.mode() != ExecMode::GENERIC
            && Effects::of(kernel.function).allow_spmd(repeats_region)
        {
            continue;
        }
        kernel.set_mode(ExecMode::GENERIC);
    }
}
