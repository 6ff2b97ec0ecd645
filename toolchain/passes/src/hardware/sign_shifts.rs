//! Keeps a shift into the sign bit right when NVIDIA's back end widens it.
//!
//! It makes `sext(shl nsw x, 31)` a wide product with 2^31, which as a signed word is negative.

use crate::ir::Opcode::LLVMShl;
use crate::ir::{Function, Module, Vendor};

pub fn mend(module: Module) {
    if module.vendor() != Some(Vendor::Nvidia) {
        return;
    }
    let code = module
        .definitions()
        .into_iter()
        .flat_map(Function::instructions);
    for shift in code.filter(|it| it.opcode() == LLVMShl) {
        let top = shift.ty().bits().map(|bits| i64::from(bits) - 1);
        // Both are unknown for a vector, of which any element may be such a shift.
        if shift.operands()[1].as_integer() == top {
            shift.allow_signed_overflow();
        }
    }
}
