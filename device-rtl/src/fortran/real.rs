//! Fortran's arithmetic that no GPU has an exact instruction for.

use core::ops::{Div, Mul};

use crate::libc::digits::split;
use crate::libc::math::two_to;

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

/// Returns the number at `index` in SplitMix64's sequence, as a fraction of so many `bits`.
pub fn random(index: u64, bits: i32) -> f64 {
    let mut mixed = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) >> (64 - bits)) as f64 * two_to(-bits)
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
        fn random_numbers_fill_the_unit_interval_evenly(first in 0..1u64 << 60) {
            let mut quarters = [0; 4];
            (first..first + 1000).for_each(|it| quarters[(random(it, 24) as f32 * 4.0) as usize] += 1);
            assert!(quarters.iter().all(|it| (180..320).contains(it)), "{quarters:?}");
        }

        #[test]
        fn a_power_is_a_product(base in -9..9i64, exponent in 0..16u32) {
            let expected = base.pow(exponent) as f64;
            assert_eq!(power(base as f64, exponent.into()), expected);
            assert_eq!(power(base as f64, -i64::from(exponent)).abs(), 1.0 / expected.abs());
        }
    }
}
