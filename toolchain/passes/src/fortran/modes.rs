//! Makes a kernel generic if it would be wrong as SPMD.
//!
//! flang marks a kernel as SPMD whatever stands beside its one loop, so that every thread runs
//! those statements, each on its own copy of the locals.

use device_rtl::abi::ExecMode;

use super::effects::Effects;
use crate::ir::Module;
use crate::openmp::{Kernel, Setting};

pub(super) fn mode(kernel: Kernel) -> ExecMode {
    ExecMode::from_bits_retain(kernel.get(Setting::Mode) as u8)
}

pub fn settle(module: Module) {
    for kernel in Kernel::all(module) {
        // flang sets both flags for `teams distribute` around `parallel do`.
        let repeats_region = mode(kernel) == ExecMode::GENERIC | ExecMode::SPMD;
        if mode(kernel) != ExecMode::GENERIC
            && Effects::of(kernel.function).allow_spmd(repeats_region)
        {
            continue;
        }
        let generic = ExecMode::GENERIC.bits().into();
        kernel.set(Setting::Mode, generic);
        kernel.set(Setting::UsesWorkerLoop, 1);
        if let Some(for_host) = module.variable(&format!("{}_exec_mode", kernel.function.name())) {
            for_host.set_initializer(module.int(8).constant(generic));
        }
    }
}
