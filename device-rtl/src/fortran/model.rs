//! The intrinsics of the model of reals, in which a number is `fraction * 2^exponent` with a
//! fraction from a half up to 1. A `double` holds those of a `float` exactly.

use crate::libc::digits::split;
use crate::libc::math::{erfc, exp, two_to};

/// Returns 0 for 0. `x` is finite.
pub fn exponent(x: f64) -> i32 {
    match split(x.abs().to_bits(), 52, -1074) {
        (0, _) => 0,
        (mantissa, power) => power + 64 - mantissa.leading_zeros() as i32,
    }
}

/// Returns `x * 2^power`, rounded once.
pub fn scale(x: f64, power: i64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    let power = (power.clamp(-4000, 4000) as i32 + exponent(x)).clamp(-2000, 2000);
    fraction(x) * two_to(power / 2) * two_to(power - power / 2)
}

pub fn fraction(x: f64) -> f64 {
    if !x.is_finite() {
        return f64::NAN;
    }
    let power = -exponent(x);
    x * two_to(power / 2) * two_to(power - power / 2)
}

/// `digits` and `tiny` are those of the kind.
pub fn spacing(x: f64, digits: u32, tiny: f64) -> f64 {
    match x {
        0.0 => tiny,
        _ if !x.is_finite() => f64::NAN,
        _ => scale(1.0, i64::from(exponent(x)) - i64::from(digits)).max(tiny),
    }
}

/// Returns `exp(x^2) erfc(x)`.
pub fn erfc_scaled(x: f64) -> f64 {
    if x < 20.0 {
        // The square of the leading part is exact.
        let leading = f64::from_bits(x.to_bits() & !0 << 27);
        let rest = if x.is_finite() {
            (x - leading) * (x + leading)
        } else {
            0.0
        };
        return exp(leading * leading) * exp(rest) * erfc(x);
    }
    let term = |sum: f64, index: i32| 1.0 - sum * f64::from(2 * index - 1) / (2.0 * x * x);
    (1..10).rev().fold(1.0, term) * (core::f64::consts::FRAC_2_SQRT_PI / 2.0) / x
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    unsafe extern "C" {
        safe fn frexp(x: f64, exponent: &mut i32) -> f64;
        safe fn ldexp(x: f64, exponent: i32) -> f64;
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_model_is_that_of_c(
            x in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO,
            power in -2200..2200i32,
        ) {
            let mut expected = 0;
            assert_eq!(fraction(x), frexp(x, &mut expected));
            assert_eq!(exponent(x), expected);
            assert_eq!(scale(x, power.into()), ldexp(x, power));
            let gap = (x.abs().next_up() - x.abs()).max(f64::MIN_POSITIVE);
            assert_eq!(spacing(x, 53, f64::MIN_POSITIVE), gap);
        }

        #[test]
        fn both_forms_of_erfc_scaled_are_the_product(sixteenths in -80..400) {
            let x = f64::from(sixteenths) / 16.0;
            assert!((erfc_scaled(x) / (exp(x * x) * erfc(x)) - 1.0).abs() < 1e-15);
        }
    }
}
