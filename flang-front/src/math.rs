//! flang calls many functions by the host's names, or as intrinsics that no GPU back end expands.

use crate::ir::Module;
use crate::job::Vendor;

/// Both vendors' libraries have these, under the names that C has for `double`.
const FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 \
    expm1 fmod hypot j0 j1 lgamma log log10 log1p log2 pow sin sinh tan tanh tgamma y0 y1";

/// AMD's library lacks these.
const NVIDIA_ONLY: &str = "jn yn";

pub fn use_library_of(vendor: Vendor, module: &mut Module) {
    let mut rename = |old: String, new: &str| module.redirect(&old, new, |_, _| true);
    for (suffix, bits, kind) in [("", 64, 8), ("f", 32, 4)] {
        let more = NVIDIA_ONLY.split(' ').filter(|_| vendor == Vendor::Nvidia);
        for name in FUNCTIONS.split(' ').chain(more) {
            let new = match vendor {
                Vendor::Nvidia => format!("@__nv_{name}{suffix}"),
                Vendor::Amd => format!("@__ocml_{name}_f{bits}"),
            };
            rename(format!("@{name}{suffix}"), &new);
            rename(format!("@llvm.{name}.f{bits}"), &new);
        }
        // Whole powers are products, as on the host. AMD's function would take a logarithm.
        let power = format!("@_FortranAFPow{kind}");
        rename(format!("@llvm.powi.f{bits}.i32"), &format!("{power}i"));
        rename(format!("@llvm.powi.f{bits}.i64"), &format!("{power}k"));
    }
    for (bits, real, kind) in [(64, "double", 8), (32, "float", 4)] {
        if vendor == Vendor::Nvidia {
            expand_nint(module, "i32", real, bits);
            expand_nint(module, "i64", real, bits);
        }
        for (integer, letter) in [("i32", 'i'), ("i64", 'k')] {
            let old = format!("@__ocml_pown_f{bits}");
            let declared = format!("{old}({real}, {integer})");
            if module.rest.iter().any(|line| line.contains(&declared)) {
                module.redirect(&old, &format!("@_FortranAFPow{kind}{letter}"), |_, _| true);
            }
        }
    }
}

fn expand_nint(module: &mut Module, integer: &str, real: &str, bits: u32) {
    let name = format!("@lanework.nint.{integer}.f{bits}");
    module.define(&format!(
        "define internal {integer} {name}({real} %value) {{
  %whole = call {real} @llvm.round.f{bits}({real} %value)
  %result = fptosi {real} %whole to {integer}
  ret {integer} %result
}}"
    ));
    module.redirect(&format!("@llvm.lround.{integer}.f{bits}"), &name, |_, _| {
        true
    });
}
