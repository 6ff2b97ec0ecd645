//! The functions of `<complex.h>`. The inverse ones use Kahan's formulas, in which the sign of a
//! zero picks the side of a branch cut.

use core::f64::consts::{FRAC_PI_2, LN_2};

use super::complex::Complex;
use super::math::{self, asinh, atan2, cos, cosh, hypot, log1p, sin, sinh, two_to};

impl Complex {
    /// Returns `f(i z) / i`, which makes `sin` of `sinh`, and the like.
    #[inline(always)]
    pub fn turned(self, f: impl Fn(Self) -> Self) -> Self {
        let Self(real, imaginary) = f(Self(-self.1, self.0));
        Self(imaginary, -real)
    }

    pub fn projected(self) -> Self {
        match self.0.is_infinite() || self.1.is_infinite() {
            true => Self(f64::INFINITY, 0f64.copysign(self.1)),
            false => self,
        }
    }

    pub fn sqrt(self) -> Self {
        let (Self(x, y), size) = (self, self.0.abs().max(self.1.abs()));
        if y.is_infinite() {
            return Self(f64::INFINITY, y);
        }
        if x == 0.0 && y == 0.0 {
            return Self(0.0, y);
        }
        // The sum below must neither overflow nor lose digits.
        let half_power = if size > 1.0 { -1 } else { 54 };
        let [a, b] = [x, y].map(|part| part.abs() * two_to(2 * half_power));
        let root = math::sqrt((a + hypot(a, b)) / 2.0) * two_to(-half_power);
        let other = y.abs() / (2.0 * root);
        match x < 0.0 {
            true => Self(other, root.copysign(y)),
            false => Self(root, other.copysign(y)),
        }
    }

    pub fn exp(self) -> Self {
        match self {
            Self(x, y @ 0.0) => Self(math::exp(x), y),
            Self(f64::NEG_INFINITY, y) if !y.is_finite() => Self(0.0, 0.0),
            Self(x @ f64::INFINITY, y) if !y.is_finite() => Self(x, f64::NAN),
            Self(x, y) => {
                // The parts may be finite where `exp(x)` is not.
                let last = if x > 700.0 { 700.0 } else { 0.0 };
                let (first, last) = (math::exp(x - last), math::exp(last));
                Self(first * cos(y) * last, first * sin(y) * last)
            }
        }
    }

    pub fn log(self) -> Self {
        let [a, b] = [self.0.abs(), self.1.abs()];
        let (large, small) = if a < b { (b, a) } else { (a, b) };
        let real = match large {
            0.5..2.0 => log1p((large - 1.0) * (large + 1.0) + small * small) / 2.0,
            2.0.. => math::log(hypot(a / 2.0, b / 2.0)) + LN_2,
            _ => math::log(hypot(a, b)),
        };
        Self(real, atan2(self.1, self.0))
    }

    pub fn power(self, exponent: Self) -> Self {
        match exponent {
            Self(0.0, 0.0) => Self(1.0, 0.0),
            _ => exponent.times(self.log()).exp(),
        }
    }

    pub fn whole_power(mut self, exponent: i64) -> Self {
        let (mut product, mut rest) = (Self(1.0, 0.0), exponent.unsigned_abs());
        while rest != 0 {
            if rest % 2 == 1 {
                product = product.times(self);
            }
            (self, rest) = (self.times(self), rest / 2);
        }
        match exponent < 0 {
            true => Self(1.0, 0.0).over(product),
            false => product,
        }
    }

    pub fn sinh(self) -> Self {
        match self {
            Self(x, y @ 0.0) => Self(sinh(x), y),
            Self(x, y) => Self(sinh(x) * cos(y), cosh(x) * sin(y)),
        }
    }

    pub fn cosh(self) -> Self {
        match self {
            Self(x, y @ 0.0) => Self(cosh(x), y * 1f64.copysign(x)),
            Self(x, y) => Self(cosh(x) * cos(y), sinh(x) * sin(y)),
        }
    }

    pub fn tanh(self) -> Self {
        let (x, sine, cosine) = (self.0, sin(self.1), cos(self.1));
        if x.abs() > 20.0 {
            let fading = math::exp(-2.0 * x.abs());
            return Self(1f64.copysign(x), 4.0 * sine * cosine * fading);
        }
        let rising = sinh(x);
        let divisor = rising * rising + cosine * cosine;
        Self(rising * cosh(x) / divisor, sine * cosine / divisor)
    }

    /// Returns the roots of `1 - z` and `1 + z`.
    fn roots(self) -> [Self; 2] {
        [Self(1.0 - self.0, -self.1), Self(1.0 + self.0, self.1)].map(Self::sqrt)
    }

    pub fn asin(self) -> Self {
        let [Self(a, b), Self(c, d)] = self.roots();
        Self(atan2(self.0, a * c - b * d), asinh(a * d - b * c))
    }

    pub fn acos(self) -> Self {
        let [Self(a, b), Self(c, d)] = self.roots();
        Self(2.0 * atan2(a, c), asinh(b * c - a * d))
    }

    pub fn acosh(self) -> Self {
        let Self(angle, size) = self.acos();
        Self(size.abs(), angle.copysign(self.1))
    }

    pub fn atanh(self) -> Self {
        let (x, y, size) = (self.0.abs(), self.1, hypot(self.0, self.1));
        if size > 1e100 {
            let real = if size.is_finite() {
                x / size / size
            } else {
                0.0
            };
            return Self(real.copysign(self.0), FRAC_PI_2.copysign(y));
        }
        let real = log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)) / 4.0;
        let imaginary = atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y) / 2.0;
        Self(real.copysign(self.0), imaginary)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[repr(C)]
    struct Pair(f64, f64);

    fn part() -> impl Strategy<Value = f64> {
        let spread = (-1.0..1.0, -60..9).prop_map(|(x, power): (f64, _)| x * two_to(power));
        prop_oneof![-3.0..3.0, spread, Just(0.0), Just(-0.0), Just(2.0)]
    }

    macro_rules! compare {
        ($z:ident; $($theirs:ident $ours:expr,)*) => {$({
            unsafe extern "C" {
                safe fn $theirs(z: Pair) -> Pair;
            }
            let (Pair(x, y), Complex(a, b)) = ($theirs(Pair($z.0, $z.1)), $ours);
            let is_near = hypot(x - a, y - b) <= 2e-15 * hypot(x, y).max(1e-300);
            assert!(is_near || (x, y) == (a, b), "{} of {:?}: {a}, {b}", stringify!($theirs), $z);
        })*};
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_function_is_the_hosts(all in prop::collection::vec((part(), part()), 20)) {
            for z in all.into_iter().map(|(x, y)| Complex(x, y)) {
                compare! { z;
                    csqrt z.sqrt(), cexp z.exp(), clog z.log(), cproj z.projected(),
                    csinh z.sinh(), ccosh z.cosh(), ctanh z.tanh(),
                    csin z.turned(Complex::sinh), ctan z.turned(Complex::tanh),
                    casin z.asin(), cacos z.acos(), catan z.turned(Complex::atanh),
                    casinh z.turned(Complex::asin), cacosh z.acosh(), catanh z.atanh(),
                }
            }
        }

        #[test]
        fn powers_agree(x in 0.5..2.0, y in -2.0..2.0, exponent in -9..9i32) {
            let Complex(a, b) = Complex(x, y).whole_power(exponent.into());
            let Complex(c, d) = Complex(x, y).power(Complex(exponent.into(), 0.0));
            assert!(hypot(a - c, b - d) <= 1e-14 * hypot(a, b));
        }
    }
}
