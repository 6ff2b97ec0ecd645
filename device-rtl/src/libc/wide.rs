//! Conversions between reals and integers of 128 bits, made of those of 64.

use super::math::two_to;

/// Returns the sign, and `m` and `e` of an `m * 2^e` that rounds to any real as the number does.
fn narrowed(number: u128, is_signed: bool) -> (bool, u64, i32) {
    let is_negative = is_signed && (number as i128) < 0;
    let size = if is_negative {
        number.wrapping_neg()
    } else {
        number
    };
    let power = 64 - ((size >> 64) as u64).leading_zeros();
    let kept = size >> power;
    let is_inexact = kept << power != size;
    (
        is_negative,
        kept as u64 | u64::from(is_inexact),
        power as i32,
    )
}

pub fn to_double(number: u128, is_signed: bool) -> f64 {
    let (is_negative, kept, power) = narrowed(number, is_signed);
    let size = kept as f64 * two_to(power);
    if is_negative { -size } else { size }
}

pub fn to_float(number: u128, is_signed: bool) -> f32 {
    let (is_negative, kept, power) = narrowed(number, is_signed);
    let size = kept as f32 * two_to(power) as f32;
    if is_negative { -size } else { size }
}

/// The result is signed if the value is negative.
pub fn from_double(value: f64) -> u128 {
    let high = (value.abs() * two_to(-64)) as u64;
    let low = (value.abs() - high as f64 * two_to(64)) as u64;
    let size = u128::from(high) << 64 | u128::from(low);
    if value < 0.0 {
        size.wrapping_neg()
    } else {
        size
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_conversion_is_the_hosts(bits: u128, right in 0..128, left in 0..128, last in 0..2u128) {
            let number = bits >> right << left | last;
            assert_eq!(to_double(number, false), number as f64);
            assert_eq!(to_float(number, false), number as f32);
            assert_eq!(to_double(number, true), number as i128 as f64);
            assert_eq!(to_float(number, true), number as i128 as f32);
            let real = number as i128 as f64 * 0.75;
            assert_eq!(from_double(real) as i128, real as i128);
            assert_eq!(from_double(real.abs() * 2.0), (real.abs() * 2.0) as u128);
        }
    }
}
