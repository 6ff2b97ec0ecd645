//! Makes the runtime's functions convergent, inlinable into any kernel, and private to the image.
//!
//! Even `inline(never)` is dropped on AMD, so a function asks for that by the section
//! `lanework.noinline`. One in `lanework.question` is weak too, so that its calls stay as they are
//! until the plugin answers them.

use anyhow::{Result, bail};

use super::{is_mangled, request};
use crate::ir::Linkage::{LLVMExternalLinkage, LLVMWeakAnyLinkage};
use crate::ir::Visibility::LLVMHiddenVisibility;
use crate::ir::{Function, Module};
use crate::openmp::RUNTIME;

/// How the names of the runtime proper start. The other exports are the C and C++ library's, and
/// are weak, since a program may bring its own.
const OPENMP_PREFIXES: [&str; 6] = [
    "__kmpc_",
    "__lanework_",
    "omp",
    "llvm_omp_",
    "__llvm_omp_",
    "lanework_",
];

fn is_weak(name: &str) -> bool {
    !OPENMP_PREFIXES.iter().any(|start| name.starts_with(start))
}

pub fn finish(module: Module) -> Result<()> {
    for function in module.functions() {
        function
            .attributes()
            .unset("target-cpu")
            .unset("target-features");
        if function.is_defined() {
            finish_definition(function)?;
        }
    }
    Ok(())
}

fn finish_definition(function: Function) -> Result<()> {
    let (name, attributes) = (function.name(), function.attributes().add("convergent"));
    let request = request(*function);
    let is_library = request.is_none() && is_weak(&name);
    attributes.set(RUNTIME, "");
    match request.as_deref() {
        Some("noinline") => attributes.add("noinline"),
        Some("question") => attributes.add("noinline"),
        Some(other) => bail!("the function {name} is in the unknown section lanework.{other}"),
        None if is_library => attributes,
        None => attributes.add("alwaysinline"),
    };
    function.clear_section();
    if is_mangled(*function) {
        function.make_internal();
    } else if is_library || request.as_deref() == Some("question") {
        function.export(LLVMWeakAnyLinkage, LLVMHiddenVisibility);
    } else {
        function.export(LLVMExternalLinkage, LLVMHiddenVisibility);
    }
    Ok(())
}
