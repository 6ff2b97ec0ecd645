//! Complex products and quotients that keep infinities infinite, as Annex G of C asks.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Complex(pub f64, pub f64);

impl Complex {
    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self(change(self.0), change(self.1))
    }

    fn is_lost(self) -> bool {
        self.0.is_nan() && self.1.is_nan()
    }

    fn is_infinite(self) -> bool {
        self.0.is_infinite() || self.1.is_infinite()
    }

    fn is_finite(self) -> bool {
        self.0.is_finite() && self.1.is_finite()
    }

    /// Returns a finite number that points the same way. A NaN counts as zero.
    fn direction(self) -> Self {
        let is_infinite = self.is_infinite();
        self.map(|part| match part {
            _ if is_infinite || part.is_nan() => f64::from(part.is_infinite()).copysign(part),
            _ => part,
        })
    }

    /// Returns the binary exponent of the larger part, or 0 if that is not finite.
    fn exponent(self) -> i32 {
        let field = |part: f64| (part.to_bits() >> 52) as i32 & 0x7ff;
        match field(self.0).max(field(self.1)) {
            0x7ff => 0,
            field => field - 1023,
        }
    }

    /// Multiplies by a power of two, which may itself be out of range.
    fn scaled(self, exponent: i32) -> Self {
        let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
        let third = exponent / 3;
        self.map(|part| part * power(third) * power(third) * power(exponent - 2 * third))
    }

    fn plain_product(self, Self(c, d): Self) -> Self {
        Self(self.0 * c - self.1 * d, self.0 * d + self.1 * c)
    }

    pub fn times(self, other: Self) -> Self {
        let product = self.plain_product(other);
        if !product.is_lost() {
            return product;
        }
        let recovered = self.direction().plain_product(other.direction());
        if self.is_infinite() || other.is_infinite() || !recovered.is_finite() {
            recovered.map(|part| part * f64::INFINITY)
        } else {
            product
        }
    }

    pub fn over(self, other: Self) -> Self {
        // The divisor is brought near 1, and the dividend away from the ends of the range.
        let (up, down) = (self.exponent(), other.exponent());
        let up = up - up.clamp(-900, 1000);
        let Self(c, d) = other.scaled(-down);
        let quotient = self.scaled(-up).plain_product(Self(c, -d));
        let quotient = quotient.map(|part| part / (c * c + d * d));

        let Self(c, d) = other.direction();
        let direction = self.direction().plain_product(Self(c, -d));
        match quotient.is_lost() {
            true if other == Self(0.0, 0.0) => self.map(|part| part * f64::INFINITY.copysign(c)),
            true if self.is_infinite() && other.is_finite() => direction.map(|x| x * f64::INFINITY),
            true if self.is_finite() && other.is_infinite() => direction.map(|x| 0f64.copysign(x)),
            _ => quotient.scaled(up - down),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[repr(C)]
    struct Pair(f64, f64);

    // The host's own.
    unsafe extern "C" {
        safe fn __muldc3(a: f64, b: f64, c: f64, d: f64) -> Pair;
        safe fn __divdc3(a: f64, b: f64, c: f64, d: f64) -> Pair;
    }

    fn assert_near(got: Complex, Pair(real, imaginary): Pair, operands: [f64; 4]) {
        let slack = real.abs().max(imaginary.abs()).min(f64::MAX) * 1e-15 + 1e-320;
        let near = |a: f64, b: f64| a == b || (a - b).abs() <= slack || a.is_nan() && b.is_nan();
        assert!(
            near(got.0, real) && near(got.1, imaginary),
            "{operands:?} gave {got:?}, not {real:e}, {imaginary:e}"
        );
    }

    fn check(operands @ [a, b, c, d]: [f64; 4]) {
        let (x, y) = (Complex(a, b), Complex(c, d));
        assert_near(x.times(y), __muldc3(a, b, c, d), operands);
        assert_near(x.over(y), __divdc3(a, b, c, d), operands);
    }

    #[test]
    fn special_values_give_the_hosts_results() {
        let values = [
            0.0,
            -0.0,
            1.5,
            -3.0,
            f64::INFINITY,
            -f64::INFINITY,
            f64::NAN,
        ];
        for case in 0..values.len().pow(4) {
            check([0, 1, 2, 3].map(|digit| values[case / 7usize.pow(digit) % 7]));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_step_leaves_the_range(
            [a, b, c, d] in prop::array::uniform4(-4.0..4.0f64),
            size in -1000..1020i32,
            ratio in -50..50i32,
        ) {
            let (up, down) = (2f64.powi(size), 2f64.powi((size + ratio).clamp(-1000, 1020)));
            let quotient = Complex(a * up, b * up).over(Complex(c * down, d * down));
            assert_near(quotient.map(|part| part * (down / up)), __divdc3(a, b, c, d), [a, b, c, d]);
            check([a, b, c, d]);
        }
    }
}
