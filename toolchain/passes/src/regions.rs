//! Calls the body of a parallel region directly, whatever the number of its variables.
//!
//! The compiler gives the runtime a body with a parameter for each captured variable, and a list
//! of their values. The runtime would need a call for each length of list. So it gets this instead:
//!
//! ```text
//! body.call(thread, bound, list) { body(thread, bound, list[0], list[1], ...) }
//! ```

use std::collections::HashMap;

use device_rtl::abi::{MAX_ARGUMENTS, RegionFlags};

use crate::ir::Opcode::{LLVMIntToPtr, LLVMLoad};
use crate::ir::{Builder, Function, Instruction, Module};
use crate::openmp::{Region, SHARED_VARIABLES};
use crate::origin::{accesses, stored_for};

pub fn call_directly(module: Module) {
    let mut callers = HashMap::new();
    for region in Region::all(module) {
        let is_due = !region.flags().contains(RegionFlags::TAKES_LIST);
        let Some(body) = region.body().filter(|_| is_due) else {
            continue;
        };
        let caller = *callers.entry(body).or_insert_with(|| {
            if body.parameters().len() > 2 + MAX_ARGUMENTS {
                region.wrapper().into_iter().for_each(follow_long_list);
            }
            define_caller(body)
        });
        clear_padding(region);
        region.0.set_operand(Region::BODY, caller);
        region.add_flags(RegionFlags::TAKES_LIST);
    }
}

fn define_caller(body: Function) -> Function {
    let (module, pointer) = (body.module(), body.module().pointer());
    let signature = module.void().returned_from(&[pointer; 3]);
    let caller = module.add_function(&format!("{}.call", body.name()), signature);
    caller.make_internal();
    caller.attributes().copy_from(body.attributes());
    caller.describe_like(body);

    let code = Builder::for_body(caller);
    let (given, taken) = (caller.parameters(), body.parameters());
    let list = pointer.array(taken.len() as u64 - 2);
    let arguments = taken
        .iter()
        .enumerate()
        .map(|(index, parameter)| match index {
            0 | 1 => code.cast_pointer(given[index], parameter.ty()),
            _ => code.unpack(
                code.load(pointer, code.part(list, given[2], index - 2)),
                parameter.ty(),
            ),
        });
    code.call(body, &arguments.collect::<Vec<_>>());
    code.return_nothing();
    caller
}

/// clang passes a small value as the low bytes of a word, and leaves the others unset. The runtime
/// tests each word for an address on the stack, which such garbage could look like.
fn clear_padding(region: Region) {
    let loads = region.0.block().instructions().into_iter();
    let is_entry = |it: &Instruction| {
        it.users().iter().any(|it| {
            it.as_instruction()
                .is_some_and(|it| it.opcode() == LLVMIntToPtr)
        })
    };
    for load in loads.filter(|it| it.opcode() == LLVMLoad && is_entry(it)) {
        let slot = load.operands()[0];
        let is_narrower = |store: Instruction| store.operands()[0].ty() != load.ty();
        if let [store] = accesses(slot).1[..]
            && stored_for(load).is_some()
            && is_narrower(store)
        {
            Builder::before(store).store(load.ty().zero(), slot);
        }
    }
}

/// The workers find a list that is too long for shared memory through the first entry of theirs.
fn follow_long_list(wrapper: Function) {
    let pointer = wrapper.module().pointer();
    for fetch in wrapper.calls() {
        if fetch.callee_name() == SHARED_VARIABLES {
            let (code, result) = (Builder::before(fetch.next()), fetch.arguments()[0]);
            code.store(code.load(pointer, code.load(pointer, result)), result);
        }
    }
}
