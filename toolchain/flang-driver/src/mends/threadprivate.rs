//! Marks where device code takes the address of a `threadprivate` variable.
//!
//! flang would use the variable itself, in every thread. The plugin makes the marker a request for
//! the thread's copy.

use crate::mlir::{Builder, Operation};

pub fn mark(module: Operation) -> bool {
    let all = module.all("omp.threadprivate");
    for &address in &all {
        let (code, bytes) = (Builder::before(address), module.ty("!fir.ref<i8>"));
        let original = code.convert(address.operands()[0], bytes);
        let copy = code.call("__lanework_threadprivate", &[original], &[bytes]);
        let old = address.result();
        old.replace_uses_with(code.convert(copy.result(), old.ty()));
        address.erase();
    }
    !all.is_empty()
}
