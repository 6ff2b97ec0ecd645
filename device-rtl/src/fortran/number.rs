//! Arithmetic on elements whose type is known only from a descriptor.

use core::cmp::Ordering;

/// A number of any kind, in the widest one. A logical is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
    Complex(f64, f64),
}

use Number::*;

impl Number {
    pub fn parts(self) -> (f64, f64) {
        match self {
            Integer(number) => (number as f64, 0.0),
            Real(number) => (number, 0.0),
            Complex(real, imaginary) => (real, imaginary),
        }
    }

    /// Returns 0 for any but an integer.
    pub fn integer(self) -> i64 {
        if let Integer(number) = self {
            number
        } else {
            0
        }
    }

    pub fn conjugate(self) -> Self {
        match self {
            Complex(real, imaginary) => Complex(real, -imaginary),
            other => other,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        match (self, other) {
            (Integer(a), Integer(b)) => Integer(a.wrapping_add(b)),
            (Complex(..), _) | (_, Complex(..)) => Complex(a + c, b + d),
            _ => Real(a + c),
        }
    }

    pub fn times(self, other: Self) -> Self {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        match (self, other) {
            (Integer(a), Integer(b)) => Integer(a.wrapping_mul(b)),
            (Complex(..), Complex(..)) => Complex(a * c - b * d, a * d + b * c),
            (Complex(..), _) => Complex(a * c, b * c),
            (_, Complex(..)) => Complex(a * c, a * d),
            _ => Real(a * c),
        }
    }

    /// A NaN has no order, and complex numbers are equal or have none.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        match (self, other) {
            (Integer(a), Integer(b)) => Some(a.cmp(&b)),
            _ => a.partial_cmp(&c).filter(|_| b == d),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number() -> impl Strategy<Value = Number> {
        let small = || (-9..9).prop_map(f64::from);
        prop_oneof![
            (-9..9i64).prop_map(Integer),
            small().prop_map(Real),
            (small(), small()).prop_map(|(a, b)| Complex(a, b)),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn mixed_types_compute_as_complex_numbers(x in number(), y in number()) {
            let ((a, b), (c, d)) = (x.parts(), y.parts());
            assert_eq!(x.plus(y).parts(), (a + c, b + d));
            assert_eq!(x.times(y).parts(), (a * c - b * d, a * d + b * c));
            assert_eq!(x.compare(y) == Some(Ordering::Equal), (a, b) == (c, d));
        }
    }
}
