//! Has a warp of gfx10 or gfx11 wait for its stores before each release, such as a barrier's.
//!
//! The release asks for that. But the back end drops the wait if the only store that can be under way
//! is from the previous round of a loop, and other warps may then read old data.

use crate::ir::Opcode::LLVMLoad;
use crate::ir::Ordering::*;
use crate::ir::{Builder, Instruction, Module};

const HAS_WAIT: &str = "lanework.waits";

pub fn add(module: Module) {
    let usual = processor_of_kernels(module);
    for function in module.definitions() {
        let processor = function.attributes().get("target-cpu");
        let processor = processor.or(usual.clone()).unwrap_or_default();
        if !["gfx10", "gfx11"]
            .iter()
            .any(|it| processor.starts_with(it))
        {
            continue;
        }
        for release in function.instructions() {
            if releases_to_other_warps(release) && !release.has_tag(HAS_WAIT) {
                Builder::before(release).assembly("s_waitcnt_vscnt null, 0x0");
                release.tag(HAS_WAIT);
            }
        }
    }
}

fn releases_to_other_warps(instruction: Instruction) -> bool {
    let orders = [
        LLVMAtomicOrderingRelease,
        LLVMAtomicOrderingAcquireRelease,
        LLVMAtomicOrderingSequentiallyConsistent,
    ];
    instruction.is_atomic()
        && instruction.opcode() != LLVMLoad
        && instruction
            .ordering()
            .is_some_and(|it| orders.contains(&it))
        && !["wavefront", "singlethread"]
            .iter()
            .any(|it| instruction.has_scope(it))
}

/// The runtime's functions name no processor.
fn processor_of_kernels(module: Module) -> Option<String> {
    module
        .definitions()
        .into_iter()
        .find_map(|it| it.attributes().get("target-cpu"))
}
