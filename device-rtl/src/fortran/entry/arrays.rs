//! Assignment, and the intrinsics that reduce a whole array. With optimization, flang expands
//! most of them in place.

use core::ops::{Add, Mul};
use core::ptr::null_mut;

use super::Source;
use crate::common::console;
use crate::fortran::array::Array;
use crate::fortran::assign::assign;
use crate::fortran::listing::Value;

const NO_MASK: Array = Array(null_mut());

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAAssign(to: Array, from: Array, _: Source, _line: i32) {
    unsafe { assign(to, from, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAAssignTemporary(to: Array, from: Array, _: Source, _line: i32) {
    unsafe { assign(to, from, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAAssignExplicitLengthCharacter(
    to: Array,
    from: Array,
    _: Source,
    _line: i32,
) {
    unsafe { assign(to, from, true) }
}

/// flang calls this for every structure constructor, also of a type that has nothing to set.
#[unsafe(no_mangle)]
pub extern "C" fn _FortranAInitialize(array: Array, _: Source, _line: i32) {
    if array
        .derived_type()
        .is_some_and(|it| it.needs_no_initialization == 0)
    {
        console::fail(c"the device cannot make this object, as its type has default values");
    }
}

/// `dim` is given only for an array of rank 1, where it changes nothing.
macro_rules! reduction {
    ($name:ident: $type:ty, $empty:expr, $combine:expr) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            array: Array,
            _: Source,
            _line: i32,
            _dim: i32,
            mask: Array,
        ) -> $type {
            unsafe { array.elements::<$type>(mask) }
                .reduce($combine)
                .unwrap_or($empty)
        }
    };
}

/// `max` and `min` of reals pass over a NaN, as the host's do.
macro_rules! numbers {
    ($($type:ty, $add:expr, $multiply:expr => $sum:ident $product:ident $max:ident $min:ident $dot:ident;)*) => {$(
        reduction!($sum: $type, 0 as $type, $add);
        reduction!($product: $type, 1 as $type, $multiply);
        reduction!($max: $type, <$type>::MIN, <$type>::max);
        reduction!($min: $type, <$type>::MAX, <$type>::min);

        /// One of the vectors may be of a narrower type than the result.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $dot(left: Array, right: Array, _: Source, _line: i32) -> $type {
            let factor = |vector: Array, place| match unsafe { vector.value(place) } {
                Value::Integer(number) => number as $type,
                Value::Real(real) => real.widened() as $type,
                // The result would be logical or complex.
                _ => unsafe { core::hint::unreachable_unchecked() },
            };
            let products = (0..left.size()).map(|at| $multiply(factor(left, at), factor(right, at)));
            products.fold(0 as $type, $add)
        }
    )*};
}

numbers! {
    i8, i8::wrapping_add, i8::wrapping_mul => _FortranASumInteger1 _FortranAProductInteger1
        _FortranAMaxvalInteger1 _FortranAMinvalInteger1 _FortranADotProductInteger1;
    i16, i16::wrapping_add, i16::wrapping_mul => _FortranASumInteger2 _FortranAProductInteger2
        _FortranAMaxvalInteger2 _FortranAMinvalInteger2 _FortranADotProductInteger2;
    i32, i32::wrapping_add, i32::wrapping_mul => _FortranASumInteger4 _FortranAProductInteger4
        _FortranAMaxvalInteger4 _FortranAMinvalInteger4 _FortranADotProductInteger4;
    i64, i64::wrapping_add, i64::wrapping_mul => _FortranASumInteger8 _FortranAProductInteger8
        _FortranAMaxvalInteger8 _FortranAMinvalInteger8 _FortranADotProductInteger8;
    f32, f32::add, f32::mul => _FortranASumReal4 _FortranAProductReal4
        _FortranAMaxvalReal4 _FortranAMinvalReal4 _FortranADotProductReal4;
    f64, f64::add, f64::mul => _FortranASumReal8 _FortranAProductReal8
        _FortranAMaxvalReal8 _FortranAMinvalReal8 _FortranADotProductReal8;
}

/// The elements are scaled by the largest, so that no square overflows.
#[inline(always)]
fn norm<I: Iterator<Item = f64>>(elements: impl Fn() -> I) -> f64 {
    let largest = elements().map(f64::abs).fold(0.0, f64::max);
    let scale = if largest.is_normal() { largest } else { 1.0 };
    let squares = elements().fold(0.0, |sum, it| sum + (it / scale) * (it / scale));
    scale * core::intrinsics::sqrtf64(squares)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranANorm2_4(array: Array, _: Source, _line: i32, _dim: i32) -> f32 {
    norm(|| unsafe { array.elements::<f32>(NO_MASK) }.map(f64::from)) as f32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranANorm2_8(array: Array, _: Source, _line: i32, _dim: i32) -> f64 {
    norm(|| unsafe { array.elements(NO_MASK) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranACount(mask: Array, _: Source, _line: i32, _dim: i32) -> usize {
    unsafe { mask.elements::<u8>(mask) }.count()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAAny(mask: Array, _: Source, _line: i32, _dim: i32) -> bool {
    unsafe { mask.elements::<u8>(NO_MASK) }.any(|truth| truth != 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAAll(mask: Array, _: Source, _line: i32, _dim: i32) -> bool {
    unsafe { mask.elements::<u8>(NO_MASK) }.all(|truth| truth != 0)
}

/// `associated(pointer, target)`. An absent `target` is null.
#[unsafe(no_mangle)]
pub extern "C" fn _FortranAPointerIsAssociatedWith(pointer: Array, target: Array) -> bool {
    !pointer.header().base.is_null() && (target.0.is_null() || pointer.is_same_as(target))
}
