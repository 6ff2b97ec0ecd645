//! Stops the build at a call of a part of flang's library that the runtime lacks.
//!
//! The linker would name only the symbol, and on NVIDIA not even the function that needs it.

use anyhow::Result;

use crate::ir::Module;
use crate::openmp::refusal;

pub fn refuse(module: Module) -> Result<()> {
    let declared = module.functions().into_iter().filter(|it| !it.is_defined());
    for function in declared {
        let name = function.name();
        let (Some(name), Some(call)) = (name.strip_prefix("_FortranA"), function.callers().pop())
        else {
            continue;
        };
        let what = match name.strip_prefix("io") {
            Some(_) => "this statement for input or output",
            None => "this statement or intrinsic",
        };
        return Err(refusal(
            *call,
            &format!("a kernel cannot run {what}, which needs `{name}` of flang's library"),
            "Run it on the host, before or after the `target` construct",
        ));
    }
    Ok(())
}
