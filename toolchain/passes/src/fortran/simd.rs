//! Withdraws flang's promise that the iterations of a `simd` loop are independent.
//!
//! It covers the accesses of the loop's private and reduction variables, of which there is one for
//! all iterations. Where the loop reaches them through a pointer, the vectorizer then loses updates.

use crate::ir::Module;

pub fn withdraw_promise(module: Module) {
    for block in module.definitions().into_iter().flat_map(|it| it.blocks()) {
        block
            .end()
            .drop_loop_properties("llvm.loop.parallel_accesses");
    }
}
