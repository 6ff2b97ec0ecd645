//! Runs a file's constructors and destructors once, however often the link takes the file.
//!
//! The device link takes every member of a static library each time that the library is named. Of
//! each shared symbol it keeps one, but the functions that construct globals are internal. So each
//! gets a shared name that only the same file can have, and the link drops the repeats.

use crate::ir::Linkage::LLVMWeakODRLinkage;
use crate::ir::Visibility::LLVMHiddenVisibility;
use crate::ir::{Builder, Module, Value};

const LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

/// The place of the function among the fields of an entry.
const FUNCTION: usize = 1;

fn entries(module: Module, list: &str) -> Vec<Value> {
    let all = module.variable(list).and_then(|it| it.initializer());
    all.map_or(Vec::new(), Value::inner_constants)
}

pub fn name_by_file(module: Module) {
    let entries = LISTS.iter().flat_map(|list| entries(module, list));
    let functions = entries.filter_map(|it| it.field(FUNCTION)?.as_function());
    let mut file = None;
    for function in functions.filter(|it| it.is_internal()) {
        let file = file.get_or_insert_with(|| module.fingerprint());
        function.rename(&format!("{}_{file:x}", function.name()));
        function.export(LLVMWeakODRLinkage, LLVMHiddenVisibility);
    }
}

pub fn run_once(module: Module) {
    for list in LISTS {
        let all = entries(module, list);
        for (index, entry) in all.iter().enumerate() {
            if let Some(variable) = module.variable(list)
                && let Some(whole) = variable.initializer()
                && all[..index].contains(entry)
            {
                let nothing = module.add_function("repeated", module.void().returned_from(&[]));
                nothing.make_internal();
                Builder::for_body(nothing).return_nothing();
                let entry = entry.with_field(FUNCTION, nothing.into());
                variable.set_initializer(whole.with_field(index, entry));
            }
        }
    }
}
