//! Gives each thread its copy of a `threadprivate` variable.
//!
//! `flang-driver` marks each use with `__lanework_threadprivate(variable)`, which becomes the call
//! that clang makes.

use anyhow::Result;

use crate::ir::{Builder, Module};
use crate::openmp::refusal;

pub fn ask_for_copies(module: Module) -> Result<()> {
    for marker in module.calls_of("__lanework_threadprivate") {
        let original = marker.arguments()[0];
        let Some(variable) = original.without_cast().as_variable() else {
            return Err(refusal(
                *marker,
                "a `threadprivate` variable is named in the text of a `target` construct",
                "Use it in a procedure that the construct calls, or make it `private`",
            ));
        };
        let bytes = module.size_of(variable.content()) as i64;
        let [none, thread] = [module.pointer(), module.int(32)].map(|it| it.zero());
        let arguments = [none, thread, original, module.int(64).constant(bytes), none];
        let code = Builder::before(*marker);
        marker.replace_with(code.call_named("__kmpc_threadprivate_cached", none.ty(), &arguments));
    }
    Ok(())
}
