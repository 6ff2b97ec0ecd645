//! On NVIDIA, refuses a call between Fortran and C that passes a string or a complex `value`.
//!
//! flang has no calling convention for that GPU, so its code passes both as pairs, where C has a
//! length after all other arguments, and a complex number by its address.

use anyhow::Result;

use crate::ir::{Module, Type, Vendor};
use crate::openmp::refusal;

pub fn refuse_mismatch(module: Module) -> Result<()> {
    let [float, double] = [32, 64].map(|bits| module.real(bits));
    let pairs = [[module.pointer(), module.int(64)], [float; 2], [double; 2]];
    let pairs = pairs.map(|fields| module.record(&fields));
    let has_pair = |signature: Type| signature.parts()[1..].iter().any(|it| pairs.contains(it));
    let is_nvidia = module.vendor() == Some(Vendor::Nvidia);
    for callee in module.definitions().into_iter().filter(|_| is_nvidia) {
        let mut calls = callee.callers().into_iter();
        if let Some(call) = calls.find(|it| has_pair(it.signature()) != has_pair(callee.content()))
        {
            return Err(refusal(
                *call,
                &format!(
                    "this call and `{}` differ in how they pass a string or a complex number",
                    callee.name()
                ),
                "Between Fortran and C use `bind(c)`, and pass complex numbers by address",
            ));
        }
    }
    Ok(())
}
