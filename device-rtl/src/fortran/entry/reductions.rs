//! The intrinsics that reduce an array, or search it. With optimization, flang expands most of them
//! in place.

use core::cmp::Ordering::{Greater, Less};
use core::ops::{Add, Mul};

use super::Source;
use crate::abi::descriptor::category;
use crate::fortran::array::{Array, Element};
use crate::fortran::listing::Value;
use crate::fortran::reduce::{self, Fold, Wanted, norm};

const NO_MASK: Array = Array::ABSENT;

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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAParity(mask: Array, _: Source, _line: i32, _dim: i32) -> bool {
    unsafe { mask.elements::<u8>(mask) }.count() % 2 == 1
}

macro_rules! bits {
    ($($type:ty => $all:ident $any:ident $parity:ident;)*) => {$(
        reduction!($all: $type, -1, |a, b| a & b);
        reduction!($any: $type, 0, |a, b| a | b);
        reduction!($parity: $type, 0, |a, b| a ^ b);
    )*};
}

bits! {
    i8 => _FortranAIAll1 _FortranAIAny1 _FortranAIParity1;
    i16 => _FortranAIAll2 _FortranAIAny2 _FortranAIParity2;
    i32 => _FortranAIAll4 _FortranAIAny4 _FortranAIParity4;
    i64 => _FortranAIAll8 _FortranAIAny8 _FortranAIParity8;
}

macro_rules! complex {
    ($($type:ty => $dot:ident, $($name:ident $how:ident),*;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $dot(result: &mut [$type; 2], left: Array, right: Array, _: Source, _line: i32) {
            let pair = |at| unsafe { (left.number(at).conjugate(), right.number(at)) };
            let (real, imaginary) = reduce::dot(left.size(), pair).parts();
            *result = [real as $type, imaginary as $type];
        }

        $(#[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(result: &mut [$type; 2], array: Array, _: Source, _line: i32, _dim: i32, mask: Array) {
            let (real, imaginary) = unsafe { reduce::fold(Fold::$how, array, 0, 0, mask) }.parts();
            *result = [real as $type, imaginary as $type];
        })*
    )*};
}

complex! {
    f32 => _FortranACppDotProductComplex4, _FortranACppSumComplex4 Sum, _FortranACppProductComplex4 Product;
    f64 => _FortranACppDotProductComplex8, _FortranACppSumComplex8 Sum, _FortranACppProductComplex8 Product;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranADotProductLogical(
    left: Array,
    right: Array,
    _: Source,
    _line: i32,
) -> bool {
    (0..left.size()).any(|at| unsafe { left.holds(at) && right.holds(at) })
}

/// The plugin calls these two for every pair of types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAMatmul(
    result: Array,
    left: Array,
    right: Array,
    _: Source,
    _line: i32,
) {
    unsafe { reduce::matmul(result, left, right, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAMatmulTranspose(
    result: Array,
    left: Array,
    right: Array,
    _: Source,
    _line: i32,
) {
    unsafe { reduce::matmul(result, left, right, true) }
}

macro_rules! along {
    ($($name:ident $how:ident $($mask:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(result: Array, array: Array, dim: i32, _: Source, _line: i32 $(, $mask: Array)?) {
            let mask = [$($mask,)? NO_MASK][0];
            unsafe { reduce::fold_lines(result, array.element_type(), Fold::$how, array, dim, mask) }
        }
    )*};
}

along! {
    _FortranASumDim Sum mask;
    _FortranAProductDim Product mask;
    _FortranAMaxvalDim Max mask;
    _FortranAMinvalDim Min mask;
    _FortranAIAllDim And mask;
    _FortranAIAnyDim Or mask;
    _FortranAIParityDim Xor mask;
    _FortranANorm2Dim Norm;
    _FortranAAllDim And;
    _FortranAAnyDim Or;
    _FortranAParityDim Xor;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranACountDim(
    result: Array,
    mask: Array,
    dim: i32,
    kind: i32,
    _: Source,
    _line: i32,
) {
    let element = Element::intrinsic(category::INTEGER, kind);
    unsafe { reduce::fold_lines(result, element, Fold::Sum, mask, dim, NO_MASK) }
}

macro_rules! extremes {
    ($($order:ident => $along:ident: $($whole:ident)*;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $along(result: Array, array: Array, kind: i32, dim: i32, _: Source, _line: i32, mask: Array, back: bool) {
            unsafe { reduce::locate(result, kind, Wanted::Extreme($order), array, dim, mask, back) }
        }

        $(#[unsafe(no_mangle)]
        pub unsafe extern "C" fn $whole(result: Array, array: Array, kind: i32, _: Source, _line: i32, mask: Array, back: bool) {
            unsafe { reduce::locate(result, kind, Wanted::Extreme($order), array, 0, mask, back) }
        })*
    )*};
}

extremes! {
    Greater => _FortranAMaxlocDim: _FortranAMaxlocInteger1 _FortranAMaxlocInteger2
        _FortranAMaxlocInteger4 _FortranAMaxlocInteger8 _FortranAMaxlocReal4 _FortranAMaxlocReal8
        _FortranAMaxlocCharacter;
    Less => _FortranAMinlocDim: _FortranAMinlocInteger1 _FortranAMinlocInteger2
        _FortranAMinlocInteger4 _FortranAMinlocInteger8 _FortranAMinlocReal4 _FortranAMinlocReal8
        _FortranAMinlocCharacter;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAFindloc(
    result: Array,
    array: Array,
    value: Array,
    kind: i32,
    _: Source,
    _line: i32,
    mask: Array,
    back: bool,
) {
    unsafe { reduce::locate(result, kind, Wanted::Equal(value), array, 0, mask, back) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAFindlocDim(
    result: Array,
    array: Array,
    value: Array,
    kind: i32,
    dim: i32,
    _: Source,
    _line: i32,
    mask: Array,
    back: bool,
) {
    unsafe { reduce::locate(result, kind, Wanted::Equal(value), array, dim, mask, back) }
}
