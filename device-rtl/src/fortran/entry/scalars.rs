//! Intrinsics of reals and of strings.

use core::slice;

use super::Source;
use crate::abi::descriptor::{ALLOCATABLE, Header};
use crate::fortran::array::Array;
use crate::fortran::heap::allocate;
use crate::fortran::real;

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

/// The shorter string counts as filled with blanks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranACharacterCompareScalar1(
    left: *const u8,
    right: *const u8,
    left_length: usize,
    right_length: usize,
) -> i32 {
    let byte = |text: *const u8, length, at| {
        i32::from(if at < length {
            unsafe { *text.add(at) }
        } else {
            b' '
        })
    };
    (0..left_length.max(right_length))
        .map(|at| (byte(left, left_length, at) - byte(right, right_length, at)).signum())
        .find(|&order| order != 0)
        .unwrap_or(0)
}

/// flang frees the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranATrim(result: &mut Header, string: Array, _: Source, _line: i32) {
    let whole = string.header();
    let text = unsafe { slice::from_raw_parts(whole.base, whole.element_bytes) };
    let length = text.len() - text.iter().rev().take_while(|&&it| it == b' ').count();
    *result = Header {
        base: allocate(length),
        element_bytes: length,
        attribute: ALLOCATABLE,
        extra: 0,
        ..whole
    };
    unsafe { result.base.copy_from_nonoverlapping(whole.base, length) };
}
