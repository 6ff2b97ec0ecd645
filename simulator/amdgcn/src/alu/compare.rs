//! The `v_cmp` family.

use half::f16;

use super::real::Real;
use super::{Flag, Function, Value, binary};

// A condition is the set of outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

pub fn named(name: &str) -> Option<Function> {
    let (condition, format) = name.strip_prefix("cmp_")?.split_once('_')?;
    Some(match (condition, format) {
        ("class", "f16") => binary(|a: f16, classes: u16| in_class(a, classes.into())),
        ("class", "f32") => binary(in_class::<f32>),
        ("class", "f64") => binary(in_class::<f64>),
        (_, "u16") => comparison::<u16>(condition)?,
        (_, "i16") => comparison::<i16>(condition)?,
        (_, "u32") => comparison::<u32>(condition)?,
        (_, "i32") => comparison::<i32>(condition)?,
        (_, "u64") => comparison::<u64>(condition)?,
        (_, "i64") => comparison::<i64>(condition)?,
        (_, "f16") => comparison::<f16>(condition)?,
        (_, "f32") => comparison::<f32>(condition)?,
        (_, "f64") => comparison::<f64>(condition)?,
        _ => return None,
    })
}

fn outcomes(condition: &str) -> Option<u8> {
    Some(match condition {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => !UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => !0,
        _ => !outcomes(condition.strip_prefix('n').filter(|rest| rest.len() == 2)?)?,
    })
}

fn comparison<T: Value + PartialOrd>(condition: &str) -> Option<Function> {
    let accepted = outcomes(condition)?;
    let [less, equal, greater, unordered] =
        [LESS, EQUAL, GREATER, UNORDERED].map(|outcome| accepted & outcome != 0);
    Some(binary(move |a: T, b: T| {
        let is_unordered = T::TYPE.is_float() && a.partial_cmp(&b).is_none();
        Flag(less & (a < b) | equal & (a == b) | greater & (a > b) | unordered & is_unordered)
    }))
}

/// Classes 0 and 1 are the NaNs. The rest go from negative infinity (2) to positive infinity (9).
fn in_class<F: Real>(value: F, classes: u32) -> Flag {
    let wide = value.widen();
    let steps_from_zero = match () {
        () if wide.is_nan() => return Flag(classes >> u32::from(!value.is_signalling()) & 1 == 1),
        () if wide.is_infinite() => 3,
        () if value.exponent() != 0 => 2,
        () => u32::from(wide != 0.0),
    };
    let class = if value.is_negative() {
        5 - steps_from_zero
    } else {
        6 + steps_from_zero
    };
    Flag(classes >> class & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_is_in_its_own_class_only() {
        let signalling = f32::from_bits(0x7f80_0001);
        let infinity = f32::INFINITY;
        let values = [
            signalling,
            f32::NAN,
            -infinity,
            -1.0,
            -1e-40,
            -0.0,
            0.0,
            1e-40,
            1.0,
            infinity,
        ];
        for (class, value) in values.into_iter().enumerate() {
            assert!(
                in_class(value, 1 << class).0 && !in_class(value, !(1 << class)).0,
                "{value}"
            );
        }
    }
}
