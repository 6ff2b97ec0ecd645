//! Drops the demand that a `simd` loop be vectorized.
//!
//! A GPU's thread has almost no vectors, so LLVM would warn of each such loop that it has failed.

use crate::ir::Module;

pub fn drop_demands(module: Module) {
    for block in module.definitions().into_iter().flat_map(|it| it.blocks()) {
        block.end().drop_loop_properties("llvm.loop.vectorize.");
    }
}
