//! Intrinsics of reals.

use super::Source;
use crate::abi::descriptor::code;
use crate::arch::{atomic, global};
use crate::fortran::array::Array;
use crate::fortran::number::Number;
use crate::fortran::{model, real};
use crate::libc::math::two_to;

/// A `double` holds a `float` and the remainder of two exactly.
macro_rules! reals {
    ($($type:ty => $mod:ident $modulo:ident $power:ident $long_power:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $mod(a: $type, p: $type, _: Source, _line: i32) -> $type {
            real::remainder(a.into(), p.into()) as $type
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn $modulo(a: $type, p: $type, _: Source, _line: i32) -> $type {
            real::modulo(a.into(), p.into()) as $type
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn $power(base: $type, exponent: i32) -> $type {
            real::power(base, exponent.into())
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn $long_power(base: $type, exponent: i64) -> $type {
            real::power(base, exponent)
        }
    )*};
}

reals! {
    f32 => _FortranAModReal4 _FortranAModuloReal4 _FortranAFPow4i _FortranAFPow4k;
    f64 => _FortranAModReal8 _FortranAModuloReal8 _FortranAFPow8i _FortranAFPow8k;
}

macro_rules! models {
    ($($type:ty => $exponent:ident $long_exponent:ident $fraction:ident $spacing:ident $reciprocal:ident
        $scale:ident $set_exponent:ident $nearest:ident $erfc_scaled:ident;)*) => {
        entries! {$(
            $exponent(x: $type) -> i32 { if x.is_finite() { model::exponent(x.into()) } else { i32::MAX } }
            $long_exponent(x: $type) -> i64 { if x.is_finite() { model::exponent(x.into()).into() } else { i64::MAX } }
            $fraction(x: $type) -> $type { model::fraction(x.into()) as $type }
            $spacing(x: $type) -> $type {
                model::spacing(x.into(), <$type>::MANTISSA_DIGITS, <$type>::MIN_POSITIVE.into()) as $type
            }
            $reciprocal(x: $type) -> $type {
                (model::fraction(x.into()).abs() * two_to(<$type>::MANTISSA_DIGITS as i32)) as $type
            }
            $scale(x: $type, power: i64) -> $type { model::scale(x.into(), power) as $type }
            $set_exponent(x: $type, power: i64) -> $type { model::scale(model::fraction(x.into()), power) as $type }
            $nearest(x: $type, is_up: bool) -> $type { if is_up { x.next_up() } else { x.next_down() } }
            $erfc_scaled(x: $type) -> $type { model::erfc_scaled(x.into()) as $type }
        )*}
    };
}

models! {
    f32 => _FortranAExponent4_4 _FortranAExponent4_8 _FortranAFraction4 _FortranASpacing4
        _FortranARRSpacing4 _FortranAScale4 _FortranASetExponent4 _FortranANearest4 _FortranAErfcScaled4;
    f64 => _FortranAExponent8_4 _FortranAExponent8_8 _FortranAFraction8 _FortranASpacing8
        _FortranARRSpacing8 _FortranAScale8 _FortranASetExponent8 _FortranANearest8 _FortranAErfcScaled8;
}

global! {
    /// How many random numbers have been drawn.
    static DRAWN: u64;
}

entries! {
    /// All threads draw from one sequence.
    _FortranARandomNumber(harvest: Array, _file: Source, _line: i32) {
        let first = atomic::device::add(DRAWN.as_ptr(), harvest.size() as u64);
        let bits = if harvest.header().code == code::REAL_4 { 24 } else { 53 };
        for place in 0..harvest.size() {
            harvest.set_number(place, Number::Real(real::random(first + place as u64, bits)));
        }
    }

    /// flang's code for `nearest` and `ieee_arithmetic` raises flags, which a GPU does not have.
    _FortranAMapException(_flags: u32) -> u32 { 0 }
    _FortranAferaiseexcept(_flags: u32) {}
}
