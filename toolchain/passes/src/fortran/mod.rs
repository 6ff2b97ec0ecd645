//! Mends what flang 22 emits for the device.

mod array_reductions;
mod convergence;
mod critical;
mod effects;
mod generic_addresses;
mod lines;
mod locals;
mod locks;
mod math;
mod modes;
mod ordered;
mod schedules;
mod simd;
mod threadprivate;
mod visibility;
mod workers;

use anyhow::Result;

use crate::Pass;
use crate::ir::{Function, Module};

/// Finds `lanework-fortran<NAME>`. The empty name is all of them.
pub fn named(name: &str) -> Option<Pass> {
    Some(match name {
        "" => Pass::new(mend),
        "array-reductions" => Pass::sure(array_reductions::complete),
        "convergence" => Pass::sure(convergence::mark),
        "critical" => Pass::sure(critical::take_lanes_in_turn),
        "lines" => Pass::sure(lines::mend),
        "locals" => Pass::sure(locals::hoist),
        "locks" => Pass::sure(locks::rename),
        "math" => Pass::sure(math::use_vendor_library),
        "modes" => Pass::sure(modes::settle),
        "ordered" => Pass::new(ordered::mark_loops),
        "schedules" => Pass::new(schedules::restore),
        "simd" => Pass::sure(simd::withdraw_promise),
        "threadprivate" => Pass::new(threadprivate::ask_for_copies),
        "visibility" => Pass::sure(visibility::hide),
        "workers" => Pass::sure(workers::give_regions),
        _ => return None,
    })
}

/// Runs all of the mends, once, if the module is flang's.
fn mend(module: Module) -> Result<()> {
    if !module.is_fortran() || !module.mark(c"lanework.fortran") {
        return Ok(());
    }
    lines::mend(module);
    schedules::restore(module)?;
    threadprivate::ask_for_copies(module)?;
    simd::withdraw_promise(module);
    array_reductions::complete(module);
    math::use_vendor_library(module);
    locals::hoist(module);
    modes::settle(module);
    workers::give_regions(module);
    ordered::mark_loops(module)?;
    convergence::mark(module);
    critical::take_lanes_in_turn(module);
    locks::rename(module);
    visibility::hide(module);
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
