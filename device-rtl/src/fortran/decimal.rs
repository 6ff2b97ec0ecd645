//! The fewest decimal digits that tell a real from its neighbours, by exact arithmetic.

use core::cmp::Ordering;

use crate::libc::digits::split;

/// Holds 2^1076 with room for a digit more. The lowest word is first.
#[derive(Clone, Copy)]
struct Big([u32; 36]);

impl Big {
    fn shifted(value: u64, bits: i32) -> Self {
        let mut big = Self([0; _]);
        let mut rest = u128::from(value) << (bits & 31);
        for word in big.0.iter_mut().skip(bits as usize / 32) {
            (*word, rest) = (rest as u32, rest >> 32);
        }
        big
    }

    /// Adds `other` so many times, which may be negative.
    fn add(&mut self, other: &Self, times: i64) {
        let mut carry = 0;
        for (word, &other) in self.0.iter_mut().zip(&other.0) {
            carry += i64::from(*word) + times * i64::from(other);
            (*word, carry) = (carry as u32, carry >> 32);
        }
    }

    fn tenfold(&mut self) {
        self.add(&{ *self }, 9);
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.0.iter().rev().cmp(other.0.iter().rev())
    }

    fn plus(mut self, other: &Self) -> Self {
        self.add(other, 1);
        self
    }
}

/// A number `0.DIGITS * 10^exponent`, whose last digit is not 0.
pub struct Decimal {
    pub digits: u64,
    pub exponent: i32,
}

impl Decimal {
    /// Ignores the sign. `value` is finite, and not 0.
    pub fn of_single(value: f32) -> Self {
        Self::new(value.abs().to_bits().into(), 23, -149)
    }

    /// As `of_single`.
    pub fn of_double(value: f64) -> Self {
        Self::new(value.abs().to_bits(), 52, -1074)
    }

    fn new(bits: u64, fraction_bits: u32, least_exponent: i32) -> Self {
        let (mantissa, power) = split(bits, fraction_bits, least_exponent);
        // The value is `rest / unit`. Whatever is up to `below` or `above` from it reads back as it.
        let is_lopsided = mantissa == 1 << fraction_bits && power > least_exponent;
        let [mut rest, mut below, mut above] =
            [4 * mantissa, 2 - u64::from(is_lopsided), 2].map(|it| Big::shifted(it, power.max(0)));
        let mut unit = Big::shifted(4, (-power).max(0));
        // A tie reads back as the even one.
        let reaches = |order: Ordering| order.is_gt() || order.is_eq() && mantissa % 2 == 0;

        let (mut digits, mut exponent) = (0, 0);
        while reaches(rest.plus(&above).compare(&unit)) {
            unit.tenfold();
            exponent += 1;
        }
        loop {
            rest.tenfold();
            below.tenfold();
            above.tenfold();
            digits *= 10;
            while rest.compare(&unit).is_ge() {
                rest.add(&unit, -1);
                digits += 1;
            }
            let may_stop = reaches(below.compare(&rest));
            let may_round_up = reaches(rest.plus(&above).compare(&unit));
            if may_stop || may_round_up {
                let is_nearer = rest.plus(&rest).compare(&unit).is_ge();
                digits += u64::from(may_round_up && (!may_stop || is_nearer));
                return Self { digits, exponent };
            }
            exponent -= i32::from(digits == 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check(got: Decimal, expected: String) {
        let (digits, exponent) = expected.trim_start_matches('-').split_once('e').unwrap();
        assert_eq!(got.digits.to_string(), digits.replace('.', ""));
        assert_eq!((got.exponent - 1).to_string(), exponent);
    }

    #[test]
    fn the_edges_have_the_digits_that_rust_prints() {
        for value in [
            f64::MAX,
            f64::MIN_POSITIVE,
            5e-324,
            1.0,
            0.1,
            1e23,
            1e-5,
            1024.0,
        ] {
            check(Decimal::of_double(value), format!("{value:e}"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_digits_are_those_that_rust_prints(
            double in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL,
            single in prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL,
        ) {
            check(Decimal::of_double(double), format!("{double:e}"));
            check(Decimal::of_single(single), format!("{single:e}"));
        }
    }
}
