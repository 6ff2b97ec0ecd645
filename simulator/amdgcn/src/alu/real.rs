//! The three floating-point formats behind one interface.
//!
//! Arithmetic is done in `f64`. For the narrower formats that rounds twice, which is harmless for
//! sums, products, quotients and roots, as `f64` has more than twice their digits.

use half::f16;

use super::{Type, Value};

pub trait Real: Value {
    const FRACTION_BITS: u32;
    const BIAS: i32;
    /// The type of the exponent that `ldexp` takes and `frexp` gives.
    type Exponent: Value + Into<i32> + From<i16>;

    fn widen(self) -> f64;
    fn narrow(value: f64) -> Self;
    fn fused(self, factor: Self, addend: Self) -> Self;

    fn is_negative(self) -> bool {
        self.encode() >> (Self::TYPE.width() - 1) == 1
    }

    /// The exponent field, with its bias.
    fn exponent(self) -> i32 {
        (self.encode() >> Self::FRACTION_BITS) as i32 & (2 * Self::BIAS + 1)
    }

    fn is_denormal(self) -> bool {
        self.exponent() == 0 && self.widen() != 0.0
    }

    fn quieted(self) -> Self {
        Self::decode(self.encode() | 1 << (Self::FRACTION_BITS - 1))
    }

    fn is_signalling(self) -> bool {
        self.widen().is_nan() && self.quieted().encode() != self.encode()
    }

    /// Replaces a denormal by a zero of the same sign.
    fn flushed(self) -> Self {
        let sign = self.encode() & 1 << (Self::TYPE.width() - 1);
        if self.exponent() == 0 {
            Self::decode(sign)
        } else {
            self
        }
    }

    fn scaled(self, exponent: i32) -> Self {
        Self::narrow(libm::ldexp(self.widen(), exponent))
    }
}

impl Real for f16 {
    const FRACTION_BITS: u32 = 10;
    const BIAS: i32 = 15;
    type Exponent = i16;

    fn widen(self) -> f64 {
        self.to_f32().into()
    }

    /// Goes through an `f32` rounded to odd, since `f16::from_f64` may round twice.
    fn narrow(value: f64) -> Self {
        let single = value as f32;
        let inexact = single.is_finite() && f64::from(single) != value;
        let overshot = inexact && f64::from(single).abs() > value.abs();
        f16::from_f32(f32::from_bits(
            (single.to_bits() - u32::from(overshot)) | u32::from(inexact),
        ))
    }

    fn fused(self, factor: Self, addend: Self) -> Self {
        Self::narrow(self.widen().mul_add(factor.widen(), addend.widen()))
    }
}

impl Real for f32 {
    const FRACTION_BITS: u32 = 23;
    const BIAS: i32 = 127;
    type Exponent = i32;

    fn widen(self) -> f64 {
        self.into()
    }

    fn narrow(value: f64) -> Self {
        value as f32
    }

    fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

impl Real for f64 {
    const FRACTION_BITS: u32 = 52;
    const BIAS: i32 = 1023;
    type Exponent = i32;

    fn widen(self) -> f64 {
        self
    }

    fn narrow(value: f64) -> Self {
        value
    }

    fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

/// The smaller or larger number in IEEE mode: a quiet NaN loses, a signalling one wins.
pub fn extreme<F: Real>(a: F, b: F, larger: bool) -> F {
    match (a.widen().is_nan(), b.widen().is_nan()) {
        (false, false) if a.widen().total_cmp(&b.widen()).is_gt() == larger => a,
        (false, false) => b,
        _ if a.is_signalling() => a.quieted(),
        _ if b.is_signalling() => b.quieted(),
        (true, _) => b,
        _ => a,
    }
}

/// Flushes a denormal of the given type to zero.
pub fn flush(bits: u64, format: Type) -> u64 {
    match format {
        Type::Float16 => f16::decode(bits).flushed().encode(),
        Type::Float32 => f32::decode(bits).flushed().encode(),
        _ => f64::decode(bits).flushed().encode(),
    }
}

/// Applies `function` to a number of the given type.
pub fn adjust(bits: u64, format: Type, function: impl Fn(f64) -> f64) -> u64 {
    match format {
        Type::Float16 => f16::narrow(function(f16::decode(bits).widen())).encode(),
        Type::Float32 => f32::narrow(function(f32::decode(bits).widen())).encode(),
        _ => function(f64::decode(bits)).encode(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_to_half_rounds_once() {
        let tie = 1.0 + 2_f64.powi(-11);
        assert_eq!(f16::narrow(tie), f16::ONE);
        assert_eq!(f16::narrow(tie.next_up()).to_bits(), f16::ONE.to_bits() + 1);
        assert_eq!(f16::narrow(-1e300), f16::NEG_INFINITY);
    }

    #[test]
    fn extremes_order_zeros_and_treat_the_two_nans_apart() {
        assert!(extreme(0.0_f32, -0.0, false).is_sign_negative());
        assert!(extreme(-0.0_f32, 0.0, true).is_sign_positive());
        assert_eq!(extreme(f32::NAN, 2.0, true), 2.0);
        assert_eq!(
            extreme(2.0, f32::from_bits(0x7f80_0001), true).to_bits(),
            0x7fc0_0001
        );
    }
}
