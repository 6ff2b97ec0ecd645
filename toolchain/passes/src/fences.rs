//! Keeps the ordering of atomic updates on NVIDIA, which LLVM 22's back end drops.
//!
//! ```text
//!                                 fence release
//! atomicrmw ... acq_rel    =>     atomicrmw ... monotonic
//!                                 fence acquire
//! ```
//!
//! This runs after the optimizer, which understands the ordered form better.

use crate::ir::Ordering::*;
use crate::ir::{Builder, Function, Instruction, Module, Ordering, Vendor};

pub fn add(module: Module) {
    if module.vendor() != Some(Vendor::Nvidia) {
        return;
    }
    for update in module
        .functions()
        .into_iter()
        .flat_map(Function::instructions)
    {
        let Some((_, ordering)) = update.update() else {
            continue;
        };
        let (before, after) = match ordering {
            LLVMAtomicOrderingAcquire => (None, true),
            LLVMAtomicOrderingRelease => (Some(LLVMAtomicOrderingRelease), false),
            LLVMAtomicOrderingAcquireRelease => (Some(LLVMAtomicOrderingRelease), true),
            LLVMAtomicOrderingSequentiallyConsistent => (Some(ordering), true),
            _ => continue,
        };
        update.set_ordering(LLVMAtomicOrderingMonotonic);
        if let Some(ordering) = before {
            fence(update, update, ordering);
        }
        if after {
            fence(update.next(), update, LLVMAtomicOrderingAcquire);
        }
    }
}

/// clang gives every `atomic` construct the system's scope, but it binds to the device's threads.
fn fence(place: Instruction, update: Instruction, ordering: Ordering) {
    let fence = Builder::before(place).fence(ordering);
    if update.has_scope("") {
        fence.set_scope("device");
    } else {
        fence.copy_scope(update);
    }
}
