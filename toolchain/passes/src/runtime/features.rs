//! Tells the runtime which features a program uses: see its `arch::uses`.
//!
//! A function that belongs to a feature is exported as `FEATURE:NAME`. In the archive, `NAME` is in
//! a member of its own that also sets the feature's flag, and calls `__lanework_NAME`.

use anyhow::{Result, ensure};

use super::forward;
use super::functions::is_weak;
use crate::ir::Linkage::{LLVMExternalLinkage, LLVMWeakAnyLinkage};
use crate::ir::Visibility::LLVMHiddenVisibility;
use crate::ir::{Function, Module, Vendor};

const FLAG: &str = "__lanework_global_uses_";

/// Returns each function that belongs to a feature, with the feature and its plain name.
fn marked(module: Module) -> Vec<(Function, String, String)> {
    let parts = |function: Function| {
        let name = function.name();
        let (feature, name) = name.split_once(':')?;
        Some((function, feature.to_owned(), name.to_owned()))
    };
    module.definitions().into_iter().filter_map(parts).collect()
}

/// For a runtime that is linked into each file: sets every flag, and gives each function its name.
pub fn turn_all_on(module: Module) {
    for (function, _, name) in marked(module) {
        function.rename(&name);
    }
    for flag in module.variables() {
        if flag.name().starts_with(FLAG) {
            flag.set_initializer(
                flag.content()
                    .zero()
                    .with_field(0, module.int(8).constant(1)),
            );
        }
    }
}

/// For the archive's main member: gives each function the name that the other members call.
pub fn set_apart(module: Module) {
    for (function, _, name) in marked(module) {
        function.rename(&format!("__lanework_{name}"));
    }
}

/// Adds the member of one feature, and makes all else internal, for `globaldce` to remove.
pub fn keep_member(module: Module, feature: &str) -> Result<()> {
    let mut functions = marked(module);
    functions.retain(|(_, found, _)| found == feature);
    ensure!(
        !functions.is_empty(),
        "no function has the feature {feature}"
    );
    let definitions = module.definitions().into_iter().map(|it| *it);
    let variables = module.variables().into_iter().map(|it| *it);
    for symbol in definitions.chain(variables).filter(|it| it.is_defined()) {
        symbol.make_internal();
        symbol.rename("");
    }

    for (model, _, name) in functions {
        // The runtime itself may have declared the name.
        module.function(&name).inspect(|it| it.rename(""));
        let [callee, entry] = [&format!("__lanework_{name}"), &name].map(|name| {
            let function = module.add_function(name, model.content());
            function.copy_signature_attributes(model);
            function.attributes().add("convergent").add("nounwind");
            function.export(LLVMExternalLinkage, LLVMHiddenVisibility);
            function
        });
        forward(entry, callee);
        entry.attributes().add("alwaysinline");
        if is_weak(&name) {
            entry.export(LLVMWeakAnyLinkage, LLVMHiddenVisibility);
        }
    }

    let flag = module.add_variable(module.int(8), 1);
    flag.rename(&format!("{FLAG}{feature}"));
    flag.set_initializer(module.int(8).constant(1));
    // NVIDIA's linker takes any member that overrides a weak symbol. Of weak ones it keeps the first.
    match module.vendor() {
        Some(Vendor::Nvidia) => flag.export(LLVMWeakAnyLinkage, LLVMHiddenVisibility),
        _ => flag.export(LLVMExternalLinkage, LLVMHiddenVisibility),
    }
    Ok(())
}
