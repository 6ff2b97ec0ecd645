//! Gives each atomic the scope that its function's section names: `lanework.block`,
//! `lanework.device` or `lanework.system`. Rust's own atomics all have the system's.

use anyhow::{Result, ensure};

use super::{dissolve, request};
use crate::ir::Update::{LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpOr};
use crate::ir::{Module, Vendor};

pub fn narrow(module: Module) -> Result<()> {
    let is_amd = module.vendor() == Some(Vendor::Amd);
    for function in module.definitions() {
        let mut atomics = function.instructions();
        atomics.retain(|it| it.is_atomic() && it.has_scope(""));
        let scope = match (request(*function).as_deref(), is_amd) {
            (Some("block"), false) => "block",
            (Some("block"), true) => "workgroup",
            (Some("device"), false) => "device",
            (Some("device"), true) => "agent",
            (Some("system"), _) => "",
            _ => {
                let name = function.name();
                ensure!(
                    atomics.is_empty(),
                    "an atomic in {name} has no scope: use `arch::atomic`"
                );
                continue;
            }
        };
        dissolve(function);
        for atomic in atomics {
            atomic.set_scope(scope);
            // PCIe lacks these, so unless told that the word is the GPU's own, AMD's back end makes
            // a loop of swaps. The runtime uses them only on its statics.
            let update = atomic.update().map(|(operation, _)| operation);
            if scope == "agent"
                && matches!(update, Some(LLVMAtomicRMWBinOpOr | LLVMAtomicRMWBinOpAnd))
            {
                atomic.tag("amdgpu.no.fine.grained.memory");
            }
        }
    }
    Ok(())
}
