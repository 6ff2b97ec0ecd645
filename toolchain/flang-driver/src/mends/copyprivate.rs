//! Refuses `copyprivate` in device code.
//!
//! flang removes the function that copies from the device's module, and the whole `single` construct
//! with it. So this looks at the host's.

use anyhow::Result;

use super::refusal;
use crate::mlir::Operation;

fn is_on_device(around: Operation) -> bool {
    let says = |kind| around.says("omp.declare_target", kind);
    around.is("omp.target") || says("(any)") || says("(nohost)")
}

pub fn refuse(module: Operation) -> Result<()> {
    let mut singles = module.all("omp.single").into_iter();
    match singles.find(|it| it.says("copyprivate_syms", "@") && it.ancestors().any(is_on_device)) {
        None => Ok(()),
        Some(single) => Err(refusal(
            single,
            "flang drops a `single` construct with `copyprivate` from device code",
            "Have the construct set a shared variable, and copy that after it",
        )),
    }
}
