//! Gives the vendor's library each math function that a GPU lacks.
//!
//! clang's headers do that for `sin(x)`, but `std::sin(2)` and `__builtin_sin` become `llvm.sin.f64`,
//! on which the back end crashes, and `__builtin_erf` a call of the host's `erf`. These become calls
//! of `__nv_sin` or `__ocml_sin_f64`. The compiler has linked only the parts of that library which
//! it knew to be needed, so this takes the others from the kit.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Instruction, Module, Value, Vendor};

/// Both libraries have these, under the names that C has for `double`.
const FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 \
                         exp2 expm1 fdim fmod hypot ilogb j0 j1 lgamma log log10 log1p log2 logb \
                         nextafter pow remainder scalbn sin sinh tan tanh tgamma y0 y1";

/// AMD's back end expands these for `float` with full accuracy, and its library relies on that.
const EXPANDED_ON_AMD: &str = "exp exp10 exp2 log log10 log2";

/// Intrinsics that are made of others.
const COMPOUND: &str = "llrint llround lrint lround modf powi sincos";

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

/// Returns C's name for `double` of what the instruction computes, if the GPU lacks that.
fn lacking(instruction: Instruction) -> Option<String> {
    let is_amd = instruction.function().module().vendor() == Some(Vendor::Amd);
    let name = match instruction.opcode() {
        LLVMFRem => "fmod".to_owned(),
        LLVMCall => {
            let callee = instruction.as_call()?.callee()?;
            (!callee.is_defined()).then(|| callee.name())?
        }
        _ => return None,
    };
    let first = instruction.operands()[0].ty();
    let bits = first.parts().first().unwrap_or(&first).real_bits()?;
    let (stem, is_intrinsic) = match name.strip_prefix("llvm.") {
        Some(rest) => (rest.split('.').next()?, true),
        None if bits == 32 && instruction.opcode() == LLVMCall => (name.strip_suffix('f')?, false),
        None => (&name[..], false),
    };
    let is_expanded = is_intrinsic && is_amd && bits == 32 && is_among(stem, EXPANDED_ON_AMD);
    let is_known = is_among(stem, FUNCTIONS) || is_intrinsic && is_among(stem, COMPOUND);
    (is_known && !is_expanded && [32, 64].contains(&bits)).then(|| stem.to_owned())
}

fn all_lacking(module: Module) -> Vec<(Instruction, String)> {
    let functions = module.definitions().into_iter();
    let instructions = functions.flat_map(|it| it.instructions());
    instructions
        .filter_map(|it| Some((it, lacking(it)?)))
        .collect()
}

pub fn use_vendor_library(module: Module) -> Result<()> {
    if all_lacking(module).is_empty() {
        return Ok(());
    }
    module.drop_unused();
    let all = all_lacking(module).into_iter().map(|(it, _)| it);
    let in_vectors = all.filter(|it| it.operands()[0].ty().is_vector());
    for function in Vec::from_iter(in_vectors.map(Instruction::function)) {
        function.attributes().remove("optnone");
        function.run_llvm("scalarizer");
    }
    let all = all_lacking(module);
    for (instruction, name) in &all {
        replace(*instruction, name);
    }
    if !all.is_empty() {
        let folder = kit().context("the plugin cannot find its own file")?;
        for file in libraries(module) {
            module.import(&folder.join("vendor").join(file))?;
        }
    }
    Ok(())
}

fn replace(old: Instruction, name: &str) {
    let (module, code) = (old.function().module(), Builder::before(old));
    let operands = old.as_call().map_or(old.operands(), Call::arguments);
    let (x, is_amd) = (operands[0], module.vendor() == Some(Vendor::Amd));
    let bits = x.ty().real_bits().unwrap_or(64);
    let vendors = |name: &str, result, operands: &[Value]| {
        let name = match is_amd {
            true => format!("__ocml_{name}_f{bits}"),
            false => format!("__nv_{name}{}", if bits == 32 { "f" } else { "" }),
        };
        // The optimizer may have fitted a copy that is here to the calls that it had.
        if let Some(copy) = module.function(&name).filter(|it| it.is_internal()) {
            copy.rename(&format!("{name}_linked"));
        }
        code.call_named(&name, result, operands)
    };
    let intrinsic = |name: &str, operands: &[Value]| {
        code.call_named(&format!("llvm.{name}.f{bits}"), x.ty(), operands)
    };
    let pair = |parts: [Value; 2]| {
        let place = Builder::before(old.function().first_instruction()).local(old.ty());
        for (index, part) in parts.into_iter().enumerate() {
            code.store(part, code.part(old.ty(), place, index));
        }
        code.load(old.ty(), place)
    };
    old.replace_with(match name {
        "lrint" | "llrint" => code.cast(LLVMFPToSI, intrinsic("rint", &[x]), old.ty()),
        "lround" | "llround" => code.cast(LLVMFPToSI, intrinsic("round", &[x]), old.ty()),
        "modf" => {
            // Beyond this all are whole, and the fraction of an infinity is 0 too.
            let large = x.ty().real_constant(2f64.powi(60));
            let size = intrinsic("minimum", &[intrinsic("fabs", &[x]), large]);
            let fraction = code.binary(LLVMFSub, size, intrinsic("trunc", &[size]));
            let fraction = intrinsic("copysign", &[fraction, x]);
            pair([fraction, intrinsic("trunc", &[x])])
        }
        "powi" if is_amd => vendors("pown", x.ty(), &operands),
        "sincos" => pair(["sin", "cos"].map(|name| vendors(name, x.ty(), &[x]))),
        _ => vendors(name, old.ty(), &operands),
    });
}

/// Returns the files to link, in order. AMD's library reads its settings from others.
fn libraries(module: Module) -> Vec<String> {
    if module.vendor() == Some(Vendor::Nvidia) {
        return vec!["cuda/nvvm/libdevice/libdevice.10.bc".into()];
    }
    let mut functions = module.functions().into_iter();
    let processor = functions.find_map(|it| it.attributes().get("target-cpu"));
    let version = processor.map(|it| it.replace("gfx", "oclc_isa_version_"));
    let settings = [
        "ocml",
        "oclc_correctly_rounded_sqrt_on",
        "oclc_daz_opt_off",
        "oclc_finite_only_off",
        "oclc_unsafe_math_off",
    ];
    let names = settings.into_iter().chain(version.as_deref());
    names.map(|name| format!("rocm/{name}.bc")).collect()
}

/// Returns the folder in whose `lib` the plugin is.
fn kit() -> Option<PathBuf> {
    unsafe extern "C" {
        /// The first of the four pointers is the name of the file that holds the address.
        fn dladdr(address: *const (), found: &mut [*const c_char; 4]) -> i32;
    }
    let mut found = [std::ptr::null(); 4];
    // SAFETY: if the call succeeds, it has set the name, which ends in a zero byte.
    let file = unsafe { (dladdr(kit as _, &mut found) != 0).then(|| CStr::from_ptr(found[0]))? };
    Some(
        Path::new(OsStr::from_bytes(file.to_bytes()))
            .parent()?
            .join(".."),
    )
}
