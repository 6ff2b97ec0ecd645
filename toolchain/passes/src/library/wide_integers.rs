//! On NVIDIA, has the runtime convert between reals and integers of 65 to 128 bits.
//!
//! The back end would call the host's library for that, and crashes.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Instruction, Module, Type, Vendor};

pub const FROM_DOUBLE: &str = "__lanework_wide_from_double";
pub const TO_DOUBLE: &str = "__lanework_wide_to_double";
pub const TO_FLOAT: &str = "__lanework_wide_to_float";

pub fn convert_in_runtime(module: Module) {
    if module.vendor() == Some(Vendor::Nvidia) {
        let functions = module.definitions().into_iter();
        for instruction in functions.flat_map(|it| it.instructions()) {
            convert(module, instruction);
        }
    }
}

fn convert(module: Module, cast: Instruction) -> Option<()> {
    let is_signed = match cast.opcode() {
        LLVMSIToFP | LLVMFPToSI => true,
        LLVMUIToFP | LLVMFPToUI => false,
        _ => return None,
    };
    let (from, wide) = (cast.operands()[0], module.int(128));
    let is_wide = |it: Type| matches!(it.bits(), Some(65..=128));
    let real_bits = [from.ty(), cast.ty()].iter().find_map(|it| it.real_bits());
    let real_bits = real_bits.filter(|&bits| bits <= 64)?;
    let code = || Builder::before(cast);
    let new = if is_wide(cast.ty()) {
        let double = code().cast(LLVMFPExt, from, module.real(64));
        let whole = code().call_named(FROM_DOUBLE, wide, &[double]);
        code().cast(LLVMTrunc, whole, cast.ty())
    } else {
        is_wide(from.ty()).then_some(())?;
        let whole = code().cast(if is_signed { LLVMSExt } else { LLVMZExt }, from, wide);
        let arguments = [whole, module.int(32).constant(is_signed.into())];
        let real = match real_bits {
            32 => code().call_named(TO_FLOAT, module.real(32), &arguments),
            _ => code().call_named(TO_DOUBLE, module.real(64), &arguments),
        };
        code().cast(LLVMFPTrunc, real, cast.ty())
    };
    cast.replace_with(new);
    Some(())
}
