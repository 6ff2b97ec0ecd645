//! Keeps atomic instructions away from the stack, where GPUs have none.
//!
//! No other thread can reach a stack, so plain accesses do as well there. Where an address may or
//! may not be on it, the kernel looks:
//!
//! ```text
//!                           if p is on the stack { old = *p; *p = old + n }
//! old = atomicrmw add p, n    =>    else { old = atomicrmw add p, n }
//! ```
//!
//! This runs after the optimizer, when most addresses are known.

use std::collections::HashSet;

use super::calls::{Calls, is_entered_from_outside, leaves_module};
use super::runtime_atomics::is_runtimes;
use super::stack_addresses::{StackAddresses, is_surely_on_stack, origins};
use crate::ir::{Builder, Function, Instruction, Module, Value, Vendor};

/// The tag of an atomic whose address has been looked at.
const ELSEWHERE: &str = "lanework.not_on_stack";

pub fn avoid(module: Module) {
    let all = module.definitions().into_iter().flat_map(atomics);
    let (on_stack, mut others): (Vec<_>, Vec<_>) =
        all.partition(|&it| is_surely_on_stack(address(it)));
    for atomic in on_stack {
        let plain = plain_copy(atomic, atomic);
        if let Some(result) = plain {
            atomic.replace_uses_with(result);
        }
        atomic.erase();
    }
    let is_global = |it: &Value| {
        it.is_constant()
            || it.as_parameter().is_some_and(|(function, _)| {
                function.is_kernel() && !function.copied_parameters().contains(it)
            })
    };
    others.retain(|&it| {
        !is_runtimes(it) && !it.has_tag(ELSEWHERE) && !origins(address(it)).iter().all(is_global)
    });
    if !others.is_empty() {
        let doubtful = find_doubtful(module, &others);
        others.retain(|it| doubtful.contains(it));
        others.into_iter().for_each(look_first);
    }
}

fn atomics(function: Function) -> Vec<Instruction> {
    let mut all = function.instructions();
    all.retain(|it| it.accessed().is_some() && it.is_atomic());
    all
}

fn address(atomic: Instruction) -> Value {
    atomic.accessed().expect("an atomic has an address")
}

/// Returns those of `atomics` that an address on the stack can reach.
fn find_doubtful(module: Module, atomics: &[Instruction]) -> HashSet<Instruction> {
    let (calls, functions) = (Calls::new(module), module.definitions());
    let has_other_files = functions
        .iter()
        .any(|&it| is_entered_from_outside(it) || it.calls().into_iter().any(leaves_module));
    let is_open = |it: Function| {
        is_entered_from_outside(it) || has_other_files && calls.address_taken.contains(&it)
    };
    // A constructor is neither, and nothing calls it yet.
    let (roots, rest): (Vec<_>, Vec<_>) = functions
        .into_iter()
        .partition(|&it| it.is_kernel() || is_open(it));
    let (mut doubtful, mut followed) = (HashSet::new(), HashSet::new());
    for &root in roots.iter().chain(&rest) {
        if followed.contains(&root) && !is_open(root) {
            continue;
        }
        let reach = calls.reach(root);
        let own = atomics.iter().copied();
        let own: Vec<_> = own
            .filter(|it| reach.contains(&it.function()) && !doubtful.contains(it))
            .collect();
        if !own.is_empty() {
            let addresses = StackAddresses::new(&calls, &reach, is_open(root));
            doubtful.extend(own.into_iter().filter(|&it| addresses.has(address(it))));
        }
        followed.extend(reach);
    }
    doubtful
}

fn look_first(atomic: Instruction) {
    let (function, before) = (atomic.function(), atomic.block());
    let (module, code) = (function.module(), Builder::before(atomic));
    let test = match module.vendor() {
        Some(Vendor::Amd) => "llvm.amdgcn.is.private",
        _ => "llvm.nvvm.isspacep.local",
    };
    let generic = code.cast_pointer(address(atomic), module.pointer());
    let is_on_stack = code.call_named(test, module.int(1), &[generic]);
    let (first_after, elsewhere) = (atomic.next(), atomic.split_block("atomic.elsewhere"));
    let after = first_after.split_block("atomic.after");
    let on_stack = function.add_block("atomic.on_stack");
    code.continue_in(before)
        .branch(is_on_stack, on_stack, elsewhere);
    code.continue_in(elsewhere).jump(after);
    code.continue_in(on_stack).jump(after);

    if let Some(plain) = plain_copy(atomic, on_stack.end()) {
        let result = Builder::before(first_after).phi(atomic.ty());
        atomic.replace_uses_with(result);
        result.add_incoming(plain, on_stack);
        result.add_incoming(*atomic, elsewhere);
    }
    atomic.tag(ELSEWHERE);
}

/// Does what `atomic` does with plain accesses, before `place`. Returns the result, if it has one.
///
/// LLVM can lower only all the atomics of a function, so the copy goes through one of its own.
fn plain_copy(atomic: Instruction, place: Instruction) -> Option<Value> {
    let (module, operands) = (place.function().module(), atomic.operands());
    let types: Vec<_> = operands.iter().map(|it| it.ty()).collect();
    let helper = module.add_function("", atomic.ty().returned_from(&types));
    let code = Builder::for_body(helper);
    code.unreachable();
    let end = helper.first_instruction();
    let copy = atomic.copy_before(end);
    for (index, parameter) in helper.parameters().into_iter().enumerate() {
        copy.set_operand(index, parameter);
    }
    end.erase();
    copy.return_at_end();
    helper.run_llvm("lower-atomic");

    let code = Builder::before(place);
    let call = code.call(helper, &operands);
    // The inliner replaces the call, which this keeps track of.
    let result = (!atomic.ty().is_void()).then(|| place.freeze_before(call.into()));
    assert!(call.inline(), "one block can be inlined");
    helper.erase();
    result.map(|kept| {
        let value = kept.operands()[0];
        kept.erase();
        value
    })
}
