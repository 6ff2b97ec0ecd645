//! Makes the languages' libraries, and the arithmetic that a GPU lacks, work in kernels.

mod complex;
mod constructors;
mod long_double;
mod math;
mod missing;
mod pairs;
mod recursive_types;
pub mod simd;
mod wide_integers;

use anyhow::Result;

use crate::Pass;
use crate::ir::Module;

/// The runtime's functions of which these passes may add the first call.
pub const CALLED: &[&str] = &[
    // Those of `complex`, which are all that start with `c`.
    "__lanework_cabs",
    "__lanework_cacos",
    "__lanework_cacosh",
    "__lanework_carg",
    "__lanework_casin",
    "__lanework_casinh",
    "__lanework_catan",
    "__lanework_catanh",
    "__lanework_ccos",
    "__lanework_ccosh",
    "__lanework_cexp",
    "__lanework_cimag",
    "__lanework_clog",
    "__lanework_conj",
    "__lanework_cpow",
    "__lanework_cpowi",
    "__lanework_cproj",
    "__lanework_creal",
    "__lanework_csin",
    "__lanework_csinh",
    "__lanework_csqrt",
    "__lanework_ctan",
    "__lanework_ctanh",
    wide_integers::FROM_DOUBLE,
    wide_integers::TO_DOUBLE,
    wide_integers::TO_FLOAT,
];

/// Finds `lanework-library<NAME>`. `compile`, `link` and `last` are all that run at that point.
pub fn named(name: &str) -> Option<Pass> {
    Some(match name {
        "compile" => Pass::sure(at_compile),
        "link" => Pass::new(at_link),
        "last" => Pass::new(at_last),

        "complex" => Pass::sure(complex::call_runtime),
        "constructor-names" => Pass::sure(constructors::name_by_file),
        "constructors" => Pass::sure(constructors::run_once),
        "long-double" => Pass::new(long_double::fold_or_refuse),
        "math" => Pass::new(math::use_vendor_library),
        "missing" => Pass::new(missing::refuse),
        "pairs" => Pass::new(pairs::refuse_mismatch),
        "recursive-types" => Pass::sure(recursive_types::open_cycles),
        "simd" => Pass::sure(simd::drop_demands),
        "wide-integers" => Pass::sure(wide_integers::convert_in_runtime),
        _ => return None,
    })
}

fn at_compile(module: Module) {
    complex::call_runtime(module);
    constructors::name_by_file(module);
    simd::drop_demands(module);
    wide_integers::convert_in_runtime(module);
}

fn at_link(module: Module) -> Result<()> {
    pairs::refuse_mismatch(module)?;
    constructors::run_once(module);
    recursive_types::open_cycles(module);
    long_double::fold(module);
    math::use_vendor_library(module)
}

/// Without LTO there has been no link, and with it the optimizer may have made new calls.
fn at_last(module: Module) -> Result<()> {
    long_double::fold_or_refuse(module)?;
    math::use_vendor_library(module)?;
    // Only a module that has been lowered has all of the runtime that it will get.
    match module.has_mark(c"lanework.lowered") {
        true => missing::refuse(module),
        false => Ok(()),
    }
}
