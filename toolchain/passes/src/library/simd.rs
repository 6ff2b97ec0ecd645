//! Drops the demand that a `simd` loop be vectorized.
//!
//! A GPU's thread has almost no vectors, so LLVM would warn of each such loop that it has failed.

use crate::ir::{Function, Module};

pub fn drop_demands(module: Module) {
    // On the host, only the code that stands in for a kernel is changed.
    let is_for_gpu =
        |it: &Function| module.vendor().is_some() || it.name().starts_with("__omp_offloading_");
    let functions = module.definitions().into_iter().filter(is_for_gpu);
    for block in functions.flat_map(|it| it.blocks()) {
        block.end().drop_loop_properties("llvm.loop.vectorize.");
    }
}
