//! Floating-point operations.
//!
//! Single and double precision with rounding to nearest use the host's arithmetic, and all else
//! goes through `rustc_apfloat`. Approximate instructions give the nearest value, which is within
//! the manual's error bounds but need not match hardware bit for bit.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::Rule::{All, Moves, Xor};
use super::{EQUAL, GREATER, LESS, Mode, UNORDERED, operations};
use crate::types::{Class, Type};

/// The classes of number, as bits of [`Mode::relation`].
pub const NORMAL_OR_ZERO: u8 = 1;
pub const SUBNORMAL: u8 = 2;
pub const INFINITE: u8 = 4;
pub const NAN: u8 = 8;

const NEAREST: Round = Round::NearestTiesToEven;

/// Evaluates `$body` with `$F` as the software type for `$ty`.
macro_rules! with_format {
    ($ty:expr, $F:ident => $body:expr) => {
        match ($ty.class, $ty.bits) {
            (Class::BrainFloat, _) => with_format!(@ $F = BFloat, $body),
            (_, 16) => with_format!(@ $F = Half, $body),
            (_, 32) => with_format!(@ $F = Single, $body),
            _ => with_format!(@ $F = Double, $body),
        }
    };
    (@ $F:ident = $Format:ty, $body:expr) => {{
        type $F = $Format;
        $body
    }};
}

/// The bits of infinity, which are also the mask of the exponent.
#[inline]
fn infinity(ty: Type) -> u64 {
    match (ty.class, ty.bits) {
        (Class::BrainFloat, _) => 0x7f80,
        (_, 16) => 0x7c00,
        (_, 32) => 0x7f80_0000,
        _ => 0x7ff0 << 48,
    }
}

#[inline]
fn class(ty: Type, bits: u64) -> u8 {
    let magnitude = bits & (ty.sign_bit() - 1);
    match magnitude.cmp(&infinity(ty)) {
        Ordering::Greater => NAN,
        Ordering::Equal => INFINITE,
        _ if magnitude != 0 && magnitude & infinity(ty) == 0 => SUBNORMAL,
        _ => NORMAL_OR_ZERO,
    }
}

#[inline]
fn flushed(ty: Type, flush: bool, bits: u64) -> u64 {
    if flush && class(ty, bits) == SUBNORMAL {
        bits & ty.sign_bit()
    } else {
        bits
    }
}

/// The exact value of a number of any format.
#[inline]
fn widen(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F64 => f64::from_bits(bits),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => {
            let bits = u128::from(bits & ty.mask());
            let wide: Double = with_format!(ty, F => F::from_bits(bits).convert(&mut false).value);
            f64::from_bits(wide.to_bits() as u64)
        }
    }
}

#[inline]
fn narrow(ty: Type, round: Round, value: f64) -> u64 {
    match ty {
        Type::F64 => value.to_bits(),
        Type::F32 if round == NEAREST => (value as f32).to_bits().into(),
        _ => with_format!(ty, F => {
            let narrow: F = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
            narrow.to_bits() as u64
        }),
    }
}

#[inline]
fn operand(m: Mode, bits: u64) -> f64 {
    widen(m.ty, flushed(m.ty, m.flush, bits))
}

/// Applies the modifiers to a result. Only double precision keeps a NaN's payload.
#[inline(always)]
fn finish(m: Mode, bits: u64) -> u64 {
    let is_nan = class(m.ty, bits) == NAN;
    if m.saturate {
        let one = narrow(m.ty, NEAREST, 1.0);
        if is_nan || bits & m.ty.sign_bit() != 0 {
            0
        } else {
            flushed(m.ty, m.flush, bits.min(one))
        }
    } else if is_nan && m.ty != Type::F64 {
        m.ty.sign_bit() - 1
    } else {
        flushed(m.ty, m.flush, bits)
    }
}

/// A correctly rounded operation, given as the host does it and as `rustc_apfloat` does.
macro_rules! rounded {
    ($m:ident, |$($x:ident),+| $native:expr, $soft:expr) => {{
        $(let $x = flushed($m.ty, $m.flush, $x);)+
        let bits = match ($m.ty, $m.round) {
            (Type::F64, NEAREST) => {
                $(let $x = f64::from_bits($x);)+
                $native.to_bits()
            }
            (Type::F32, NEAREST) => {
                $(let $x = f32::from_bits($x as u32);)+
                $native.to_bits().into()
            }
            _ => with_format!($m.ty, F => {
                $(let $x = F::from_bits($x.into());)+
                $soft.value.to_bits() as u64
            }),
        };
        finish($m, bits)
    }};
}

/// Some single-precision instructions flush a result that only its rounding makes normal.
#[inline]
fn flush_unrounded(m: Mode, rounded: u64, exact: impl Fn() -> f64) -> u64 {
    if m.flush && m.ty == Type::F32 && exact().abs() < f32::MIN_POSITIVE.into() {
        rounded & m.ty.sign_bit()
    } else {
        rounded
    }
}

fn multiply(m: Mode, a: u64, b: u64) -> u64 {
    let product = rounded!(m, |a, b| a * b, a.mul_r(b, m.round));
    match m.round {
        NEAREST => flush_unrounded(m, product, || operand(m, a) * operand(m, b)),
        _ => product,
    }
}

fn reciprocal(m: Mode, a: u64) -> u64 {
    let result = rounded!(m, |a| a.recip(), F::from_u128(1).value.div_r(a, m.round));
    flush_unrounded(m, result, || operand(m, a).recip())
}

fn square_root(m: Mode, bits: u64) -> u64 {
    let x = operand(m, bits);
    let mut root = x.sqrt();
    if m.round != NEAREST && x.is_finite() && x > 0.0 {
        // Scaling by an even power of two keeps the residual from underflowing.
        let scale = if x < 1e-200 { 2f64.powi(200) } else { 1.0 };
        let residual = (root * scale).mul_add(-root * scale, x * scale * scale);
        if m.round == Round::TowardPositive && residual > 0.0 {
            root = root.next_up();
        } else if m.round != Round::TowardPositive && residual < 0.0 {
            root = root.next_down();
        }
    }
    finish(m, narrow(m.ty, m.round, root))
}

#[inline]
fn approximate(m: Mode, bits: u64, f: impl Fn(f64) -> f64) -> u64 {
    finish(m, narrow(m.ty, NEAREST, f(operand(m, bits))))
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64` read and write only the high word.
fn coarse(m: Mode, bits: u64, f: impl Fn(f64) -> f64) -> u64 {
    const HIGH: u64 = u64::MAX << 32;
    let result = approximate(
        m,
        if class(m.ty, bits) == NAN {
            bits
        } else {
            bits & HIGH
        },
        f,
    );
    if class(m.ty, result) == NAN {
        HIGH >> 1 & HIGH
    } else {
        result & HIGH
    }
}

/// `div.approx` multiplies by a reciprocal that is zero for a huge divisor.
fn divide_approximately(m: Mode, a: u64, b: u64) -> u64 {
    let b = operand(m, b);
    approximate(m, a, |a| {
        if b.abs() > 2f64.powi(126) {
            a * 0f64.copysign(b)
        } else {
            a / b
        }
    })
}

/// The lesser or greater operand. A NaN loses, unless `m.relation` has [`UNORDERED`].
fn extreme(m: Mode, a: u64, b: u64, wanted: Ordering) -> u64 {
    let (x, y) = (operand(m, a), operand(m, b));
    let first = match (x.is_nan(), y.is_nan()) {
        (false, false) => x.total_cmp(&y) == wanted,
        (is_nan, _) => is_nan == (m.relation & UNORDERED != 0),
    };
    finish(m, if first { a } else { b })
}

#[inline]
fn outcome(a: f64, b: f64) -> u8 {
    match a.partial_cmp(&b) {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    }
}

/// A conversion's operand. There `.ftz` concerns only single precision, and GPUs ignore it on the
/// way to half precision.
fn converted(m: Mode, bits: u64) -> f64 {
    let to_half = m.ty.is_float() && m.ty.class != Class::BrainFloat && m.ty.bits == 16;
    let flush = m.flush && m.from == Type::F32 && !to_half;
    widen(m.from, flushed(m.from, flush, bits))
}

fn finish_conversion(m: Mode, bits: u64) -> u64 {
    finish(
        Mode {
            flush: m.flush && m.ty == Type::F32,
            ..m
        },
        bits,
    )
}

fn integral(m: Mode, bits: u64) -> f64 {
    let value = converted(m, bits);
    match m.round {
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        _ => value.round_ties_even(),
    }
}

fn to_integer(m: Mode, bits: u64) -> u64 {
    let value = integral(m, bits);
    if value.is_nan() && (m.from == Type::F64 || m.ty.bits == 64) {
        m.ty.extend(m.ty.sign_bit())
    } else {
        m.ty.saturate(value as i128)
    }
}

fn from_integer(m: Mode, bits: u64) -> u64 {
    let value = m.from.integer(bits);
    let bits = match i32::try_from(value) {
        Ok(exact) => narrow(m.ty, m.round, exact.into()),
        Err(_) => with_format!(m.ty, F => F::from_i128_r(value, m.round).value.to_bits() as u64),
    };
    finish(m, bits)
}

/// `ADD`, `SUBTRACT`, `MULTIPLY` and `FUSED` with no modifier, which is most arithmetic.
macro_rules! plain {
    ($module:ident, $read:expr, $write:expr) => {
        pub mod $module {
            use super::*;
            operations! {
                ADD: All, |_, a, b| $write($read(a) + $read(b));
                SUBTRACT: All, |_, a, b| $write($read(a) - $read(b));
                MULTIPLY: All, |_, a, b| $write($read(a) * $read(b));
                FUSED: All, |_, a, b, c| $write($read(a).mul_add($read(b), $read(c)));
            }
        }
    };
}

plain!(double, f64::from_bits, f64::to_bits);
plain!(single, |bits| f32::from_bits(bits as u32), |x: f32| {
    u64::from(if x.is_nan() {
        u32::MAX >> 1
    } else {
        x.to_bits()
    })
});

operations! {
    ADD: All, |m, a, b| rounded!(m, |a, b| a + b, a.add_r(b, m.round));
    SUBTRACT: All, |m, a, b| rounded!(m, |a, b| a - b, a.sub_r(b, m.round));
    MULTIPLY: All, |m, a, b| multiply(m, a, b);
    DIVIDE: All, |m, a, b| rounded!(m, |a, b| a / b, a.div_r(b, m.round));
    FUSED: All, |m, a, b, c| rounded!(m, |a, b, c| a.mul_add(b, c), a.mul_add_r(b, c, m.round));
    RECIPROCAL: All, |m, a| reciprocal(m, a);
    SQUARE_ROOT: All, |m, a| square_root(m, a);

    DIVIDE_APPROXIMATELY: All, |m, a, b| divide_approximately(m, a, b);
    COARSE_RECIPROCAL: All, |m, a| coarse(m, a, f64::recip);
    COARSE_RECIPROCAL_ROOT: All, |m, a| coarse(m, a, |x| x.sqrt().recip());
    RECIPROCAL_ROOT: All, |m, a| approximate(m, a, |x| x.sqrt().recip());
    SINE: All, |m, a| approximate(m, a, f64::sin);
    COSINE: All, |m, a| approximate(m, a, f64::cos);
    TANH: All, |m, a| approximate(m, a, f64::tanh);
    LOG2: All, |m, a| approximate(m, a, f64::log2);
    EXP2: All, |m, a| approximate(m, a, f64::exp2);

    NEGATE: Xor, |m, a| flushed(m.ty, m.flush, a) ^ m.ty.sign_bit();
    ABSOLUTE: Xor, |m, a| flushed(m.ty, m.flush, a) & !m.ty.sign_bit();
    COPY_SIGN: Moves(4), |m, sign, a| sign & m.ty.sign_bit() | a & !m.ty.sign_bit();
    MIN: All, |m, a, b| extreme(m, a, b, Ordering::Less);
    MAX: All, |m, a, b| extreme(m, a, b, Ordering::Greater);
    COMPARE: All, |m, a, b| (outcome(operand(m, a), operand(m, b)) & m.relation != 0).into();
    TEST: All, |m, a| (class(m.ty, a) & m.relation != 0).into();

    CONVERT: All, |m, a| finish_conversion(m, narrow(m.ty, m.round, converted(m, a)));
    ROUND: All, |m, a| finish_conversion(m, narrow(m.ty, NEAREST, integral(m, a)));
    TO_INTEGER: All, |m, a| to_integer(m, a);
    FROM_INTEGER: All, |m, a| from_integer(m, a);
}
