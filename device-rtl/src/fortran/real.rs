//! Fortran's arithmetic that no GPU has an exact instruction for.

use core::ops::{Div, Mul};

/// Returns `m` and `e` of a finite `m * 2^e`, from its bits without the sign.
pub fn split(bits: u64, fraction_bits: u32, least_exponent: i32) -> (u64, i32) {
    let (biased, one) = ((bits >> fraction_bits) as i32, 1 << fraction_bits);
    match biased {
        0 => (bits, least_exponent),
        _ => (bits & (one - 1) | one, least_exponent + biased - 1),
    }
}

/// Returns what is left of `a` after taking out whole `p`s, exactly, with the sign of `a`.
pub fn remainder(a: f64, p: f64) -> f64 {
    if a.abs() < p.abs() {
        return a;
    }
    if !a.is_finite() || p.is_nan() || p == 0.0 {
        return f64::NAN;
    }
    let [(mut rest, mut high), (divisor, low)] =
        [a, p].map(|x| split(x.abs().to_bits(), 52, -1074));
    loop {
        // A rest has at most 53 bits.
        let step = (high - low).min(11);
        rest = (rest << step).checked_rem(divisor).unwrap_or(0);
        high -= step;
        if high == low {
            break;
        }
    }
    let unit = match low + 1023 {
        biased @ 1.. => (biased as u64) << 52,
        biased => 1 << (51 + biased),
    };
    (rest as f64 * f64::from_bits(unit)).copysign(a)
}

/// As `remainder`, with the sign of `p`.
pub fn modulo(a: f64, p: f64) -> f64 {
    match remainder(a, p) {
        0.0 => 0f64.copysign(p),
        rest if (rest < 0.0) != (p < 0.0) => rest + p,
        rest => rest,
    }
}

/// Multiplies in the order that the host's code does, and so rounds alike.
#[inline(always)]
pub fn power<T>(mut base: T, exponent: i64) -> T
where
    T: Copy + From<u8> + Mul<Output = T> + Div<Output = T>,
{
    let (mut product, mut rest) = (T::from(1), exponent.unsigned_abs());
    while rest != 0 {
        if rest % 2 == 1 {
            product = product * base;
        }
        (base, rest) = (base * base, rest / 2);
    }
    if exponent < 0 {
        T::from(1) / product
    } else {
        product
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn real() -> impl Strategy<Value = f64> {
        prop_oneof![
            prop::num::f64::ANY,
            -50.0..50.0,
            (-9..9).prop_map(f64::from)
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_remainder_is_exact(pairs in prop::collection::vec((real(), real()), 50)) {
            for (a, p) in pairs {
                let (got, expected) = (remainder(a, p), a % p);
                assert!(got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan());
            }
        }

        #[test]
        fn a_modulo_has_the_sign_of_its_period(a in -99..99i32, p in 1..9i32) {
            assert_eq!(modulo(a.into(), p.into()), a.rem_euclid(p).into());
            assert_eq!(modulo(a.into(), (-p).into()), (-(-a).rem_euclid(p)).into());
        }

        #[test]
        fn a_power_is_a_product(base in -9..9i64, exponent in 0..16u32) {
            let expected = base.pow(exponent) as f64;
            assert_eq!(power(base as f64, exponent.into()), expected);
            assert_eq!(power(base as f64, -i64::from(exponent)).abs(), 1.0 / expected.abs());
        }
    }
}
