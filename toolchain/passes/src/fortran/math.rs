//! Calls the vendor's math library where flang uses the host's names, or intrinsics that no GPU's
//! back end expands: `sin` and `llvm.sin.f64` become `__nv_sin` or `__ocml_sin_f64`.

use crate::ir::{Builder, Module, Opcode, Vendor};

/// Both vendors' libraries have these, under the names that C has for `double`.
const FUNCTIONS: [&str; 32] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
    "erfc", "exp", "exp2", "expm1", "fmod", "hypot", "j0", "j1", "lgamma", "log", "log10", "log1p",
    "log2", "pow", "sin", "sinh", "tan", "tanh", "tgamma", "y0", "y1",
];

/// AMD's library lacks these.
const NVIDIA_ONLY: [&str; 2] = ["jn", "yn"];

pub fn use_vendor_library(module: Module) {
    let is_nvidia = module.vendor() == Some(Vendor::Nvidia);
    share_matmul(module);
    for (suffix, bits, kind) in [("", 64, 8), ("f", 32, 4)] {
        let more = NVIDIA_ONLY.iter().filter(|_| is_nvidia);
        for name in FUNCTIONS.iter().chain(more) {
            let new = match is_nvidia {
                true => format!("__nv_{name}{suffix}"),
                false => format!("__ocml_{name}_f{bits}"),
            };
            replace(module, &format!("{name}{suffix}"), &new);
            replace(module, &format!("llvm.{name}.f{bits}"), &new);
        }

        // Whole powers are products, as on the host. AMD's function would take a logarithm.
        for (exponent, letter) in [(32, 'i'), (64, 'k')] {
            let power = format!("_FortranAFPow{kind}{letter}");
            replace(module, &format!("llvm.powi.f{bits}.i{exponent}"), &power);
            let by_amd = format!("__ocml_pown_f{bits}");
            let signature = module.function(&by_amd).map(|it| it.content().parts());
            if signature.is_some_and(|parts| parts.last() == Some(&module.int(exponent))) {
                replace(module, &by_amd, &power);
            }
            if is_nvidia {
                expand_nint(module, exponent, bits);
            }
        }
    }
}

/// flang has a function for each pair of types. The runtime reads them from the descriptors.
fn share_matmul(module: Module) {
    for name in module.functions().into_iter().map(|it| it.name()) {
        let shared = ["_FortranAMatmulTranspose", "_FortranAMatmul"];
        let shared = shared.into_iter().find(|it| name.starts_with(it));
        if let Some(shared) = shared.filter(|&it| it != name && !name.contains("Direct")) {
            replace(module, &name, shared);
        }
    }
}

/// Has the calls of `old` go to `new`, unless the program defines `old` itself.
fn replace(module: Module, old: &str, new: &str) {
    let Some(old) = module.function(old).filter(|it| !it.is_defined()) else {
        return;
    };
    let new = module.function(new).unwrap_or_else(|| {
        let new = module.add_function(new, old.content());
        new.attributes().copy_from(old.attributes());
        new
    });
    old.replace_uses_with(new);
    old.erase();
}

fn expand_nint(module: Module, integer_bits: u32, bits: u32) {
    for call in module.calls_of(&format!("llvm.lround.i{integer_bits}.f{bits}")) {
        let (code, real) = (Builder::before(*call), call.arguments()[0]);
        let whole = code.call_named(&format!("llvm.round.f{bits}"), real.ty(), &[real]);
        call.replace_with(code.cast(Opcode::LLVMFPToSI, whole, call.ty()));
    }
}
