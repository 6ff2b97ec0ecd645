//! Which operation an arithmetic opcode stands for.

use anyhow::{Result, bail};
use rustc_apfloat::Round;

use super::opcode::Opcode;
use crate::alu::{Mode, Operation, UNORDERED, float, integer};
use crate::types::Type;

pub const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

/// The operation, and how many sources it takes.
pub fn float_operation(opcode: &mut Opcode, mode: &mut Mode) -> Result<(Operation, usize)> {
    mode.round = opcode.choose(&ROUNDINGS).unwrap_or(mode.round);
    mode.flush = opcode.take("ftz");
    mode.saturate = opcode.take("sat");
    let approximate = opcode.take("approx");
    let coarse = approximate && mode.flush && mode.ty == Type::F64;
    if matches!(opcode.name, "min" | "max") && opcode.take("NaN") {
        mode.relation = UNORDERED;
    }
    let is_plain = !mode.flush && !mode.saturate && mode.round == Round::NearestTiesToEven;
    macro_rules! fastest {
        ($name:ident) => {
            match mode.ty {
                Type::F32 if is_plain => float::single::$name,
                Type::F64 if is_plain => float::double::$name,
                _ => float::$name,
            }
        };
    }
    Ok(match opcode.name {
        "add" => (fastest!(ADD), 2),
        "sub" => (fastest!(SUBTRACT), 2),
        "mul" => (fastest!(MULTIPLY), 2),
        "fma" | "mad" => (fastest!(FUSED), 3),
        "div" if approximate => (float::DIVIDE_APPROXIMATELY, 2),
        "div" => {
            opcode.take("full");
            (float::DIVIDE, 2)
        }
        "rcp" if coarse => (float::COARSE_RECIPROCAL, 1),
        "rcp" => (float::RECIPROCAL, 1),
        "rsqrt" if coarse => (float::COARSE_RECIPROCAL_ROOT, 1),
        "rsqrt" => (float::RECIPROCAL_ROOT, 1),
        "sqrt" => (float::SQUARE_ROOT, 1),
        "sin" => (float::SINE, 1),
        "cos" => (float::COSINE, 1),
        "tanh" => (float::TANH, 1),
        "lg2" => (float::LOG2, 1),
        "ex2" => (float::EXP2, 1),
        "neg" => (float::NEGATE, 1),
        "abs" => (float::ABSOLUTE, 1),
        "copysign" => (float::COPY_SIGN, 2),
        "min" => (float::MIN, 2),
        "max" => (float::MAX, 2),
        "testp" => {
            let finite = float::NORMAL_OR_ZERO | float::SUBNORMAL;
            mode.relation = opcode.require(&[
                ("finite", finite),
                ("infinite", float::INFINITE),
                ("number", finite | float::INFINITE),
                ("notanumber", float::NAN),
                ("normal", float::NORMAL_OR_ZERO),
                ("subnormal", float::SUBNORMAL),
            ])?;
            (float::TEST, 1)
        }
        _ => bail!("the simulator does not implement it"),
    })
}

/// The operation, and the types of its sources.
pub fn integer_operation(opcode: &mut Opcode, mode: &mut Mode) -> Result<(Operation, Vec<Type>)> {
    use integer::*;
    let (ty, count) = (mode.ty, Type::U32);
    let same = |operation, sources| (operation, vec![ty; sources]);
    if matches!(opcode.name, "shf" | "szext" | "bmsk") {
        mode.saturate = opcode.require(&[("clamp", true), ("wrap", false)])?;
    }
    let name = opcode.name;
    Ok(match name {
        "add" => same(
            if opcode.take("sat") {
                ADD_SATURATING
            } else {
                ADD
            },
            2,
        ),
        "sub" => same(
            if opcode.take("sat") {
                SUBTRACT_SATURATING
            } else {
                SUBTRACT
            },
            2,
        ),
        "mul" if opcode.take("wide") => same(MULTIPLY_WIDE, 2),
        "mad" if opcode.take("wide") => (
            MULTIPLY_WIDE,
            vec![
                ty,
                ty,
                Type {
                    bits: ty.bits * 2,
                    ..ty
                },
            ],
        ),
        "mul" | "mad" | "mul24" | "mad24" => {
            let [low, high] = if name.ends_with("24") {
                [MULTIPLY_24, MULTIPLY_24_HIGH]
            } else {
                [MULTIPLY, MULTIPLY_HIGH]
            };
            same(
                opcode.require(&[("lo", low), ("hi", high)])?,
                if name.starts_with("mad") { 3 } else { 2 },
            )
        }
        "div" => same(DIVIDE, 2),
        "rem" => same(REMAINDER, 2),
        "sad" => same(DIFFERENCE, 3),
        "abs" => same(ABSOLUTE, 1),
        "neg" => same(NEGATE, 1),
        "min" => same(MIN, 2),
        "max" => same(MAX, 2),
        "and" => same(AND, 2),
        "or" => same(OR, 2),
        "xor" => same(XOR, 2),
        "not" => same(NOT, 1),
        "cnot" => same(IS_ZERO, 1),
        "lop3" => same(LOOKUP, 4),
        "popc" => same(COUNT_ONES, 1),
        "clz" => same(LEADING_ZEROS, 1),
        "brev" => same(REVERSE, 1),
        "bfind" => same(
            if opcode.take("shiftamt") {
                NORMALISING_SHIFT
            } else {
                HIGHEST_BIT
            },
            1,
        ),
        "fns" => same(NTH_SET, 3),
        "prmt" => same(PERMUTE, 3),
        "shf" => same(
            opcode.require(&[("l", FUNNEL_LEFT), ("r", FUNNEL_RIGHT)])?,
            3,
        ),
        "szext" => same(EXTEND_FROM, 2),
        "bmsk" => same(BIT_MASK, 2),
        "shl" => (SHIFT_LEFT, vec![ty, count]),
        "shr" => (SHIFT_RIGHT, vec![ty, count]),
        "bfe" => (EXTRACT, vec![ty, count, count]),
        "bfi" => (INSERT, vec![ty, ty, count, count]),
        _ => bail!("the simulator does not implement it"),
    })
}
