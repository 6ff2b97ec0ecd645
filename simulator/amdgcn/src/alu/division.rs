//! The three instructions around the Newton iteration that compilers emit for a division.
//!
//! The manuals' pseudocode for them has slips: taken literally, it does not undo its own scaling.
//! This follows their prose, and the tests hold the whole sequence to IEEE division.

use super::real::Real;

/// The power of two by which operands are scaled.
fn step<F: Real>() -> i32 {
    2 * F::TYPE.width() as i32
}

/// Scales `value`, which is the denominator or the numerator, so that the iteration meets no
/// denormal. The flag tells whether that changes the quotient.
pub fn scale<F: Real>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let (up, down) = (value.scaled(step::<F>()), value.scaled(-step::<F>()));
    let only = |operand: F, scaled: F| {
        (
            if value.widen() == operand.widen() {
                scaled
            } else {
                value
            },
            true,
        )
    };
    let is_tiny = |wide: f64| wide.abs() < libm::ldexp(1.0, 1 - F::BIAS);
    let tiny_reciprocal = is_tiny(denominator.widen().recip());
    // GPUs go by the exponents, and so also scale a quotient that turns out just normal.
    let tiny_quotient = is_tiny(numerator.widen() / denominator.widen())
        || numerator.exponent() - denominator.exponent() <= 1 - F::BIAS;
    match () {
        () if numerator.widen() == 0.0 || denominator.widen() == 0.0 => (F::narrow(f64::NAN), true),
        () if numerator.exponent() - denominator.exponent() >= (F::BIAS + 1) * 3 / 4 => {
            only(denominator, up)
        }
        () if denominator.is_denormal() => (up, false),
        () if tiny_reciprocal && tiny_quotient => only(denominator, down),
        () if tiny_reciprocal => (down, false),
        () if tiny_quotient => only(numerator, up),
        () if numerator.exponent() <= F::FRACTION_BITS as i32 + 1 => (up, false),
        () => (value, false),
    }
}

/// Adds the last correction to `quotient` and undoes the scaling, with one rounding.
pub fn fuse<F: Real>(residual: F, reciprocal: F, quotient: F, scaled: bool) -> F {
    if !scaled {
        return residual.fused(reciprocal, quotient);
    }
    if quotient.exponent() > F::BIAS {
        return residual.fused(reciprocal, quotient).scaled(step::<F>());
    }
    let shrink = |wide: f64| F::narrow(libm::ldexp(wide, -step::<F>()));
    let restore = |value: F| libm::ldexp(value.widen(), step::<F>());
    let sum = residual
        .widen()
        .mul_add(reciprocal.widen(), quotient.widen());
    let lost = residual
        .widen()
        .mul_add(reciprocal.widen(), quotient.widen() - sum);
    // The first rounding misleads the second only if it lands halfway between two denormals.
    let (below, above) = (shrink(sum.next_down()), shrink(sum.next_up()));
    let halfway = restore(shrink(sum)) != sum && restore(above) - sum == sum - restore(below);
    match () {
        () if halfway && lost > 0.0 => above,
        () if halfway && lost < 0.0 => below,
        () => shrink(sum),
    }
}

/// Gives the quotient its sign, and replaces it where the iteration cannot work.
pub fn fix_up<F: Real>(quotient: F, denominator: F, numerator: F) -> F {
    let (top, bottom) = (numerator.widen(), denominator.widen());
    let vanishing = -(F::BIAS + F::FRACTION_BITS as i32);
    let magnitude = match () {
        () if top.is_nan() => return numerator.quieted(),
        () if bottom.is_nan() => return denominator.quieted(),
        () if (top / bottom).is_nan() => return F::narrow(-f64::NAN),
        () if bottom == 0.0 || top.is_infinite() => f64::INFINITY,
        () if top == 0.0 || bottom.is_infinite() => 0.0,
        () if numerator.exponent() - denominator.exponent() < vanishing => 0.0,
        () if !quotient.widen().is_finite() => f64::INFINITY,
        () => quotient.widen().abs(),
    };
    let negative = numerator.is_negative() != denominator.is_negative();
    F::narrow(if negative { -magnitude } else { magnitude })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn divide<F: Real>(numerator: F, denominator: F) -> F {
        let (bottom, _) = scale(denominator, denominator, numerator);
        let (top, scaled) = scale(numerator, denominator, numerator);
        let (minus_bottom, one) = (F::narrow(-bottom.widen()), F::narrow(1.0));
        let mut reciprocal = F::narrow(bottom.widen().recip()).flushed();
        reciprocal = minus_bottom
            .fused(reciprocal, one)
            .fused(reciprocal, reciprocal);
        let mut quotient = F::narrow(top.widen() * reciprocal.widen());
        quotient = minus_bottom
            .fused(quotient, top)
            .fused(reciprocal, quotient);
        let residual = minus_bottom.fused(quotient, top);
        fix_up(
            fuse(residual, reciprocal, quotient, scaled),
            denominator,
            numerator,
        )
    }

    fn agrees<F: Real>(numerator: F, denominator: F) -> bool {
        let expected = F::narrow(numerator.widen() / denominator.widen());
        let actual = divide(numerator, denominator);
        actual.encode() == expected.encode() || actual.widen().is_nan() && expected.widen().is_nan()
    }

    #[test]
    fn the_flag_is_set_for_zeros_and_for_quotients_at_the_edge() {
        let flag = |numerator: f32, denominator: f32| scale(numerator, denominator, numerator).1;
        assert!(flag(0.0, 3.0) && flag(3.0, 0.0) && flag(f32::MIN_POSITIVE, 1.0));
        assert!(!flag(2.0 * f32::MIN_POSITIVE, 1.0) && !flag(3.0, 7.0));
    }

    proptest! {
        #![proptest_config(crate::seeded(30_000))]

        #[test]
        fn single_division_is_correctly_rounded(a in prop::num::f32::ANY, b in prop::num::f32::ANY) {
            prop_assert!(agrees(a, b));
        }

        #[test]
        fn double_division_is_correctly_rounded(a in prop::num::f64::ANY, b in prop::num::f64::ANY) {
            prop_assert!(agrees(a, b));
        }

        #[test]
        fn denormal_quotients_round_once(a in 1.0..2.0, b in 1.0..2.0, at in 0..1023, by in 0..56) {
            prop_assert!(agrees(libm::ldexp(a, at - by - 1022), libm::ldexp(b, at)));
        }
    }
}
