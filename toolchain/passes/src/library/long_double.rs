//! Works out arithmetic in `long double` on constants, and refuses any other.
//!
//! No GPU has the type, and the back ends crash on it. But the distributions of `<random>` use it:
//!
//! ```text
//! long double range = engine.max() - engine.min() + 1;
//! size_t bits = std::log(range) / std::log(2.0L);
//! double scale = ...;  scale *= range;
//! ```
//!
//! The first two are constants once the small functions are inlined. The last is a single operation
//! on values that a `double` holds, and is done in that.

use std::collections::HashSet;

use anyhow::Result;

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Function, Instruction, Module, Opcode, Type, Value};
use crate::openmp::{is_runtime, refusal};

/// The most instructions of a function that is inlined, and how deep calls of such are followed.
const SMALL: usize = 40;
const DEPTH: usize = 5;

const ARITHMETIC: [Opcode; 4] = [LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv];

fn is_wide(ty: Type) -> bool {
    ty.real_bits().is_some_and(|bits| bits > 64)
}

/// Returns true unless the instruction has no such value, or only moves one.
fn computes(instruction: Instruction) -> bool {
    let moves = match instruction.opcode() {
        LLVMLoad | LLVMStore | LLVMPHI | LLVMSelect | LLVMRet | LLVMBitCast | LLVMFreeze => true,
        LLVMInsertValue | LLVMExtractValue => true,
        _ => (instruction.as_call().and_then(Call::callee)).is_some_and(|it| it.is_defined()),
    };
    let mut operands = instruction.operands().into_iter();
    !moves && (is_wide(instruction.ty()) || operands.any(|it| is_wide(it.ty())))
}

fn computations(module: Module) -> impl Iterator<Item = Instruction> {
    let functions = module.definitions().into_iter();
    let instructions = functions.flat_map(|it| it.instructions());
    instructions.filter(|&it| computes(it))
}

pub fn fold_or_refuse(module: Module) -> Result<()> {
    fold(module);
    match computations(module).next() {
        None => Ok(()),
        Some(place) => Err(refusal(
            place,
            "a GPU cannot compute in `long double`, `real(10)` or any other real of over 64 bits",
            "Use `double` or `real(8)` in code that a kernel calls, also for literals such as `0.1L`",
        )),
    }
}

pub fn fold(module: Module) {
    let mut seen = HashSet::new();
    let functions = computations(module).map(Instruction::function);
    let functions = Vec::from_iter(functions.filter(|&it| seen.insert(it)));
    for &function in &functions {
        function.attributes().remove("optnone");
        simplify(function);
    }
    if !functions.is_empty() {
        module.drop_unused();
    }
}

fn is_small(callee: Function) -> bool {
    callee.is_defined() && !is_runtime(callee) && callee.instructions().len() <= SMALL
}

fn simplify(function: Function) {
    for _ in 0..DEPTH {
        for call in function.calls() {
            if call
                .callee()
                .is_some_and(|it| it != function && is_small(it))
            {
                call.inline();
            }
        }
        function.run_llvm("sroa,instsimplify,simplifycfg");
        for call in function.calls() {
            fold_logarithm(call);
        }
        function.run_llvm("instsimplify");
        let instructions = function.instructions().into_iter();
        let casts = Vec::from_iter(instructions.filter(|it| it.opcode() == LLVMFPTrunc));
        for cast in casts {
            narrow(cast);
        }
        function.run_llvm("dce");
        if !function.instructions().into_iter().any(computes) {
            return;
        }
    }
}

/// LLVM folds no logarithm of such a type. This has it add up a series in 128 bits, and then takes
/// `log2(x) * log(2)` as an x86 does, so that the logarithms of powers of two divide alike.
fn fold_logarithm(call: Call) -> Option<()> {
    let is_logarithm = call.callee_name().starts_with("llvm.log.") && is_wide(call.ty());
    let x = is_logarithm.then(|| call.arguments()[0])?;
    let (near, _) = x.as_real().filter(|it| it.0.is_normal() && it.0 > 0.0)?;
    let (code, quad) = (Builder::before(*call), call.function().module().real(128));
    let number = |value| quad.real_constant(value);
    let [add, divide, multiply] = [LLVMFAdd, LLVMFDiv, LLVMFMul]
        .map(|opcode| move |code: &Builder, a, b| code.binary(opcode, a, b));
    // log(m) = 2 atanh(z), where z = (m - 1) / (m + 1) is at most a third.
    let series = |m| {
        let [below, above] = [-1.0, 1.0].map(|step| add(&code, m, number(step)));
        let z = divide(&code, below, above);
        let square = multiply(&code, z, z);
        let sum = (0..40).rev().fold(quad.zero(), |sum, term| {
            let weight = divide(&code, number(2.0), number(f64::from(2 * term + 1)));
            add(&code, multiply(&code, sum, square), weight)
        });
        multiply(&code, sum, z)
    };
    let power = near.log2().round().min(1023.0);
    let rest = divide(&code, code.cast(LLVMFPExt, x, quad), number(power.exp2()));
    let of_two = series(number(2.0));
    let binary = add(&code, number(power), divide(&code, series(rest), of_two));
    let rounded = code.cast(LLVMFPExt, code.cast(LLVMFPTrunc, of_two, x.ty()), quad);
    call.replace_with(code.cast(LLVMFPTrunc, multiply(&code, binary, rounded), x.ty()));
    Some(())
}

/// Does in `double` an operation that is wide only between a widening and this narrowing.
fn narrow(cast: Instruction) -> Option<()> {
    let wide = cast.operands()[0]
        .as_instruction()
        .filter(|it| is_wide(it.ty()))?;
    let (code, double) = (Builder::before(cast), cast.function().module().real(64));
    let narrowed = |value: Value| match value.as_instruction() {
        Some(widening) => (widening.opcode() == LLVMFPExt && !is_wide(widening.operands()[0].ty()))
            .then(|| code.cast(LLVMFPExt, widening.operands()[0], double)),
        None => (value.as_real().filter(|it| it.1)).map(|it| double.real_constant(it.0)),
    };
    let result = match wide.operands()[..] {
        [left, right] if ARITHMETIC.contains(&wide.opcode()) => {
            code.binary(wide.opcode(), narrowed(left)?, narrowed(right)?)
        }
        _ => narrowed(*wide)?,
    };
    cast.replace_with(code.cast(LLVMFPTrunc, result, cast.ty()));
    Some(())
}
