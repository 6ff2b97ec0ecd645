//! Keeps AMD's back end from the parts of a GPU with which it makes wrong code.
//!
//! | Part | Fault |
//! |---|---|
//! | Halves of registers, from gfx11 | A half that a loop still needs is overwritten, and `bswap` loses half of each word |
//! | The instructions for dot products | A sum of four products of bytes takes a wrong byte of a shifted operand |
//! | Accumulators as spare registers | Spilled scalars are copied there in all lanes, over the values of those that are idle |
//!
//! Code that asks for such an instruction itself keeps it.

use super::processor::Processor;
use crate::ir::{Call, Module};

pub fn limit(module: Module) {
    let Some(processor) = Processor::of(module) else {
        return;
    };
    let functions = module.definitions();
    let names = |call: &Call, part: &str| match call.target().assembly() {
        Some((text, _)) => text.contains(part),
        None => call
            .callee()
            .is_some_and(|it| it.is_intrinsic() && it.name().contains(part)),
    };
    let takes_accumulator = |call: &Call| {
        call.target().assembly().is_some_and(|(_, rules)| {
            rules
                .split(',')
                .any(|it| it.trim_start_matches(['=', '&', '~', '{']).starts_with('a'))
        })
    };
    // A kernel sets aside the accumulators of all that it calls.
    let has_accumulators = functions
        .iter()
        .flat_map(|it| it.calls())
        .any(|it| names(&it, "mfma") || takes_accumulator(&it));
    // The runtime's functions name no features, and have so far had those of the link.
    let mut kernels = functions.iter().filter(|it| it.is_kernel());
    let usual = kernels.find_map(|it| it.attributes().get("target-features"));
    for function in functions {
        let attributes = function.attributes();
        let own = attributes.get("target-features").or(usual.clone());
        let mut features = Vec::from_iter(own.filter(|it| !it.is_empty()));
        if processor.generation >= 11 {
            features.push("-real-true16".into());
        }
        if !function.calls().iter().any(|it| names(it, "dot")) {
            features.push("-dot7-insts".into());
        }
        attributes.set("target-features", &features.join(","));
        if processor.has_joint_registers && !has_accumulators {
            attributes.set("amdgpu-agpr-alloc", "0,0");
        }
    }
}
