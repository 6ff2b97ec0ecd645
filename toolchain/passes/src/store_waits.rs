//! Has a warp of gfx10 or gfx11 wait for its stores before each barrier.
//!
//! The fence there asks for that. But the back end drops the wait if the only store that can be
//! under way is from the previous round of a loop, and other warps may then read old data.

use crate::ir::{Builder, Instruction, Module};

pub fn add(module: Module) {
    for barrier in module.calls_of("llvm.amdgcn.s.barrier") {
        let processor = barrier.function().attributes().get("target-cpu");
        let processor = processor
            .or_else(|| processor_of_kernels(module))
            .unwrap_or_default();
        let counts_stores_apart = ["gfx10", "gfx11"]
            .iter()
            .any(|it| processor.starts_with(it));
        if counts_stores_apart && !has_wait(*barrier) {
            Builder::before(*barrier).assembly("s_waitcnt_vscnt null, 0x0");
        }
    }
}

/// The runtime's functions name no processor.
fn processor_of_kernels(module: Module) -> Option<String> {
    module
        .definitions()
        .into_iter()
        .find_map(|it| it.attributes().get("target-cpu"))
}

fn has_wait(barrier: Instruction) -> bool {
    let before = barrier
        .block()
        .instructions()
        .into_iter()
        .take_while(|&it| it != barrier)
        .last();
    before
        .and_then(|it| it.as_call())
        .is_some_and(|it| it.target().is_assembly())
}
