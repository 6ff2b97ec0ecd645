//! Mends the callbacks of a reduction whose items have descriptors, as arrays do.
//!
//! flang's list points to the descriptors. Where a callback needs one for another thread's data, it
//! sets only the address:
//!
//! ```text
//! descriptor.base = data; other_list[i] = &descriptor
//! ```
//!
//! The rest now comes from the thread's own, `list[i]`. flang also copies the address where it means
//! the data, and counts an item as 8 bytes of the teams' buffer.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Function, Instruction, Module, Type, Value};
use crate::openmp::{Kernel, Setting, reach};

/// The words that a shuffle moves.
const WORD: u32 = 8;

/// An item whose descriptor a callback has begun.
struct Item {
    index: usize,
    descriptor: Value,
    layout: Type,
    /// The store of the data's address.
    start: Instruction,
}

fn local(address: Value) -> Option<(Instruction, Type)> {
    let local = address.base().0.as_instruction()?;
    Some((local, local.allocation()?.0))
}

fn stores(function: Function) -> impl Iterator<Item = (Instruction, Value, Value)> {
    let stores = function.instructions().into_iter();
    let stores = stores.filter(|it| it.opcode() == LLVMStore);
    stores.map(|it| (it, it.operands()[0], it.operands()[1]))
}

fn items(callback: Function) -> Vec<Item> {
    let module = callback.module();
    let header = [module.pointer(), module.int(64), module.int(32)];
    let item = |(_, descriptor, entry): (_, Value, Value)| {
        let (place, layout) = local(descriptor).filter(|it| it.1.parts().starts_with(&header))?;
        let sets_base = |it: &(_, _, Value)| it.2.base() == (*place, Some(0));
        let (start, ..) = stores(callback).find(sets_base)?;
        Some(Item {
            index: entry.base().1? as usize / size_of::<u64>(),
            descriptor: *place,
            layout,
            start,
        })
    };
    stores(callback).filter_map(item).collect()
}

pub fn complete(module: Module) {
    let mut mended = Vec::new();
    for callback in module.definitions() {
        let name = callback.name();
        let is_shuffle = name.starts_with("_omp_reduction_shuffle_and_reduce_func");
        if !name.starts_with("_omp_reduction_") || !name.contains("_reduce_func") {
            continue;
        }
        let list = callback.parameters()[if is_shuffle { 0 } else { 2 }];
        for item in items(callback) {
            describe(&item, list);
            if is_shuffle {
                copy_data(callback, &item);
            }
            mended.push(callback);
        }
    }
    for kernel in Kernel::all(module) {
        let reached = reach(kernel.function);
        let callbacks = mended.iter().filter(|it| reached.contains(it));
        let steps = callbacks.flat_map(|it| it.instructions());
        // Only the teams' buffer is stepped through by an index that is not constant.
        let records = steps.filter(|it| it.operands().len() == 2 && it.constant_offset().is_none());
        let sizes = records.filter_map(|it| Some(module.size_of(it.stepped_type()?) as i64));
        if let Some(bytes) = sizes.max() {
            let before = kernel.get(Setting::ReductionBytes);
            kernel.set(Setting::ReductionBytes, bytes.max(before));
        }
    }
    for &callback in &mended {
        let users = callback.users().into_iter().filter_map(Value::as_call);
        for function in users.map(|it| it.function()).chain([callback]) {
            align_arrays(function);
        }
    }
}

fn copy(code: &Builder, to: Value, from: Value, content: Type, module: Module) {
    let [to, from] = [to, from].map(|it| code.cast_pointer(it, module.pointer()));
    let bytes = module.int(64).constant(module.size_of(content) as i64);
    let arguments = [to, from, bytes, module.int(1).zero()];
    code.call_named("llvm.memcpy.p0.p0.i64", module.void(), &arguments);
}

/// Fills in all but the address, from the same item of `list`.
fn describe(item: &Item, list: Value) {
    let (module, code) = (
        item.start.function().module(),
        Builder::before(item.start.next()),
    );
    let (pointer, word) = (module.pointer(), module.int(64));
    let words = module.size_of(item.layout) / module.size_of(word);
    let own = code.load(pointer, code.part(pointer.array(0), list, item.index));
    let [to, from] = [item.descriptor, own].map(|it| code.part(word.array(0), it, 1));
    copy(&code, to, from, word.array(words - 1), module);
}

/// Where a shuffle is to replace the thread's item, flang has `*own = *other` on the addresses alone.
fn copy_data(shuffle: Function, item: &Item) -> Option<()> {
    let module = shuffle.module();
    let (_, data) = local(item.start.operands()[0])?;
    let offset = Some((item.index * size_of::<u64>()) as i64);
    let loaded_from = |value: Value| {
        let load = value.as_instruction().filter(|it| it.opcode() == LLVMLoad);
        load.map(|it| it.operands()[0])
    };
    let is_entry = |it: Value| it.base().1 == offset && it.base().0 != it.without_cast();
    let (store, other, own) = stores(shuffle).find(|&(_, other, own)| {
        let entries = [loaded_from(other).and_then(loaded_from), loaded_from(own)];
        other.ty() == module.pointer() && entries.iter().all(|it| it.is_some_and(is_entry))
    })?;
    let code = Builder::before(store);
    copy(&code, code.load(module.pointer(), own), other, data, module);
    store.erase();
    Some(())
}

fn align_arrays(function: Function) {
    for local in function.instructions() {
        let is_compound = |(content, _): (Type, _)| !content.parts().is_empty();
        if local.allocation().is_some_and(is_compound) {
            local.set_alignment(local.alignment().max(WORD));
        }
    }
}
