//! Tags the runtime's atomics and fences before it is inlined. It takes care of them itself, so the
//! passes that mend the user's leave them alone.

use crate::ir::{Function, Instruction, Module};
use crate::openmp::is_runtime;

const TAG: &str = "lanework.runtime";

pub fn tag(module: Module) {
    let runtime = module
        .definitions()
        .into_iter()
        .filter(|&it| is_runtime(it));
    let code = runtime.flat_map(Function::instructions);
    code.filter(|it| it.is_atomic()).for_each(|it| it.tag(TAG));
}

pub fn is_runtimes(atomic: Instruction) -> bool {
    atomic.has_tag(TAG)
}
