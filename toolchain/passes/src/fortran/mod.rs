//! Mends what flang 22 emits for the device.

pub mod convergence;
pub mod critical;
mod effects;
mod generic_addresses;
pub mod locals;
pub mod locks;
pub mod math;
pub mod modes;
pub mod ordered;
pub mod reductions;
pub mod workers;

use anyhow::Result;

use crate::ir::{Function, Module};

/// Runs all of the mends, once, if the module is flang's.
pub fn mend(module: Module) -> Result<()> {
    let is_fortran = module
        .producers()
        .iter()
        .any(|name| name.contains("flang version"));
    if !is_fortran || !module.mark(c"lanework.fortran") {
        return Ok(());
    }
    math::use_vendor_library(module);
    locals::hoist(module);
    modes::settle(module);
    workers::give_regions(module);
    ordered::mark_loops(module)?;
    reductions::mark_in_regions(module);
    convergence::mark(module);
    critical::take_lanes_in_turn(module);
    locks::rename(module);
    Ok(())
}

/// Returns true for a function that flang has cut out of another: a construct's or a loop's body.
fn is_outlined(function: Function) -> bool {
    function.name().contains("..omp_par")
}

/// Returns true for the kernel of this name, and for the functions that flang has cut out of it.
fn is_part_of(kernel: &str, function: Function) -> bool {
    let name = function.name();
    name.strip_prefix(kernel)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("..omp_par"))
}
