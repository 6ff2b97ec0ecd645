//! Has the runtime compute the functions of `<complex.h>`, and Fortran's whole powers.
//!
//! Each compiler passes a complex number in its own way for each GPU: as two reals, as one value, or
//! by its address. So `cexp(z)` becomes `__lanework_cexp(z.re, z.im)`, in `double`.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Module, Type, Value};

const PREFIX: &str = "__lanework_";
const WHOLE_POWER: &str = "__lanework_cpowi";

pub fn call_runtime(module: Module) {
    let mut names = Vec::new();
    for &ours in super::CALLED {
        if let Some(name) = ours.strip_prefix(PREFIX).filter(|it| it.starts_with('c'))
            && ours != WHOLE_POWER
        {
            names.extend([(name.to_owned(), ours, 64), (format!("{name}f"), ours, 32)]);
        }
    }
    for (name, bits) in [("cpowi", 32), ("cpowk", 32), ("zpowi", 64), ("zpowk", 64)] {
        names.push((format!("_FortranA{name}"), WHOLE_POWER, bits));
    }
    for (name, ours, bits) in names {
        if let Some(function) = module.function(&name).filter(|it| !it.is_defined()) {
            for call in function.callers() {
                replace(call, ours, module.real(bits));
            }
        }
    }
}

fn replace(call: Call, ours: &str, real: Type) {
    let (module, code) = (call.function().module(), Builder::before(*call));
    let (double, pair) = (module.real(64), real.array(2));
    let on_stack = |value: Value| {
        let start = Builder::before(call.function().first_instruction());
        let place = start.local(module.int(128));
        code.store(value, place);
        place
    };
    let parts = |whole, at| [0, 1].map(|it| code.load(whole, code.part(whole.array(2), at, it)));

    let mut arguments = call.arguments();
    let exponent = arguments.pop_if(|_| ours == WHOLE_POWER);
    let mut reals = Vec::new();
    for argument in arguments {
        match argument.ty() {
            ty if ty == real => reals.push(argument),
            ty if ty.space().is_some() => reals.extend(parts(real, argument)),
            _ => reals.extend(parts(real, on_stack(argument))),
        }
    }
    let mut operands = Vec::from_iter(reals.iter().map(|&it| code.cast(LLVMFPExt, it, double)));
    operands.extend(exponent.map(|it| code.cast(LLVMSExt, it, module.int(64))));

    let result = on_stack(code.call_named(ours, module.record(&[double; 2]), &operands));
    for (index, part) in parts(double, result).into_iter().enumerate() {
        let narrowed = code.cast(LLVMFPTrunc, part, real);
        code.store(narrowed, code.part(pair, result, index));
    }
    call.replace_with(code.load(call.ty(), result));
}
