//! Tells the host how much stack the kernels of an image for NVIDIA need.
//!
//! The driver gives a thread 1 KiB, or what its direct calls add up to. An image that may need more
//! gets a variable whose name ends in the number of bytes, and `toolchain/host` raises the limit.

use std::collections::HashMap;

use device_rtl::abi::setup::{STACK_PREFIX, STACK_RESERVE};

use super::calls::{Calls, leaves_module};
use crate::ir::Linkage::LLVMWeakAnyLinkage;
use crate::ir::Visibility::LLVMProtectedVisibility;
use crate::ir::{Function, Module, Vendor};

const DRIVERS_BYTES: u64 = 1 << 10;
const MOST_BYTES: u64 = 512 << 10;
/// For the registers that `ptxas` saves in a frame.
const SAVED_BYTES: u64 = 128;
const GLOBAL_SPACE: u32 = 1;

/// What a function and those that it calls take.
#[derive(Clone, Copy, Default)]
struct Need {
    bytes: u64,
    is_unbounded: bool,
    calls_pointer: bool,
}

pub fn announce(module: Module) {
    if module.vendor() != Some(Vendor::Nvidia) {
        return;
    }
    if let Some(runtimes_guess) = module.variable(&mark_name(STACK_RESERVE.into())) {
        module.unpin(*runtimes_guess);
        runtimes_guess.erase();
    }
    let (calls, mut known) = (Calls::new(module), HashMap::new());
    let needs = module
        .definitions()
        .into_iter()
        .map(|it| match need(it, &calls, &mut known) {
            need if need.is_unbounded => need.bytes + u64::from(STACK_RESERVE),
            need if need.calls_pointer => need.bytes,
            _ => 0,
        });
    let bytes = needs.max().unwrap_or(0).next_multiple_of(DRIVERS_BYTES);
    let name = mark_name(bytes.min(MOST_BYTES));
    if bytes > DRIVERS_BYTES && module.variable(&name).is_none() {
        let mark = module.add_variable(module.int(8), GLOBAL_SPACE);
        mark.rename(&name);
        mark.set_initializer(module.int(8).zero());
        mark.export(LLVMWeakAnyLinkage, LLVMProtectedVisibility);
    }
}

fn mark_name(bytes: u64) -> String {
    format!("{}{bytes}", STACK_PREFIX.to_string_lossy())
}

fn need(function: Function, calls: &Calls, known: &mut HashMap<Function, Need>) -> Need {
    if let Some(&need) = known.get(&function) {
        return need;
    }
    // This is what a call that leads back here finds.
    let mut all = Need {
        is_unbounded: true,
        ..Need::default()
    };
    known.insert(function, all);

    let (entry, mut frame) = (function.first_instruction().block(), SAVED_BYTES);
    all.is_unbounded = false;
    for instruction in function.instructions() {
        if let Some((content, count)) = instruction.allocation() {
            let count = count.as_integer();
            frame += function.module().size_of(content) * count.unwrap_or(0) as u64;
            all.is_unbounded |= count.is_none() || instruction.block() != entry;
        }
        if let Some(call) = instruction.as_call() {
            all.is_unbounded |= leaves_module(call);
            all.calls_pointer |= call.callee().is_none() && !call.target().is_assembly();
        }
    }
    for callee in calls.callees(function) {
        let callee = need(callee, calls, known);
        all.bytes = all.bytes.max(callee.bytes);
        all.is_unbounded |= callee.is_unbounded;
        all.calls_pointer |= callee.calls_pointer;
    }
    all.bytes += frame;
    known.insert(function, all);
    all
}
