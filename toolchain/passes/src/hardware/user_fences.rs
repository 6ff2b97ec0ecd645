//! Makes the acquires and releases of the user's own atomics and fences hold on AMD.
//!
//! - A load that all lanes share goes through the scalar cache, which no acquire invalidates, unless
//!   a store may come before it in the kernel. Empty assembly after the acquire counts as one.
//! - On gfx942, a release with no access under way does not wait for the cache to be written back.
//!   It gets a fence and a wait of its own.

use super::processor::Processor;
use super::runtime_atomics::is_runtimes;
use crate::ir::Opcode::{LLVMFence, LLVMLoad, LLVMStore};
use crate::ir::Ordering::*;
use crate::ir::{Builder, Function, Instruction, Module};

const COMPLETE: &str = "lanework.complete";

pub fn complete(module: Module) {
    let Some(processor) = Processor::of(module) else {
        return;
    };
    let code = module
        .definitions()
        .into_iter()
        .flat_map(Function::instructions);
    for atomic in code.filter(|&it| it.is_atomic() && !is_runtimes(it) && !it.has_tag(COMPLETE)) {
        let (acquires, releases) = match atomic.ordering() {
            Some(LLVMAtomicOrderingAcquire) => (true, false),
            Some(LLVMAtomicOrderingRelease) => (false, true),
            Some(LLVMAtomicOrderingAcquireRelease | LLVMAtomicOrderingSequentiallyConsistent) => {
                (atomic.opcode() != LLVMStore, atomic.opcode() != LLVMLoad)
            }
            _ => continue,
        };
        if acquires && atomic.function().is_kernel() {
            Builder::before(atomic.next()).assembly("");
        }
        if releases && processor.has_chiplets && (atomic.has_scope("") || atomic.has_scope("agent"))
        {
            await_write_back(atomic);
        }
        atomic.tag(COMPLETE);
    }
}

fn await_write_back(atomic: Instruction) {
    let module = atomic.function().module();
    let fence = match atomic.opcode() {
        LLVMFence => atomic,
        _ => Builder::before(atomic).fence(LLVMAtomicOrderingRelease),
    };
    fence.copy_scope(atomic);
    fence.tag(COMPLETE);
    Builder::before(fence.next()).call_named(
        "llvm.amdgcn.s.waitcnt",
        module.void(),
        &[module.int(32).zero()],
    );
}
