//! The typed operations of the module `lanework`, which in C are inline functions of the header.

use core::ops::{Add, BitAnd, BitOr, BitXor, Mul};

use super::lanes::{
    lanework_shuffle_32, lanework_shuffle_64, lanework_shuffle_down_32, lanework_shuffle_down_64,
    reduce,
};
use crate::common::console;

macro_rules! real_shuffles {
    ($($name:ident: $type:ty = $untyped:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(lanes: u64, value: $type, from: u32) -> $type {
            <$type>::from_bits(unsafe { $untyped(lanes, value.to_bits(), from) })
        }
    )*};
}

real_shuffles! {
    lanework_shuffle_float: f32 = lanework_shuffle_32;
    lanework_shuffle_double: f64 = lanework_shuffle_64;
    lanework_shuffle_down_float: f32 = lanework_shuffle_down_32;
    lanework_shuffle_down_double: f64 = lanework_shuffle_down_64;
}

/// The operators are numbered as in the module. Every one of `lanes` gets the result.
macro_rules! reductions {
    ($($name:ident: $type:ty, $down:ident, $from:ident, $($number:literal $operator:expr),*;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(lanes: u64, value: $type, operator: i32) -> $type {
            let combine = |a: $type, b: $type| match operator {
                $($number => $operator(a, b),)*
                _ => console::fail(c"lanework_reduce has no such operator for this type"),
            };
            unsafe {
                let down = |value: $type, delta| $down(lanes, value as _, delta) as $type;
                let first = reduce(lanes, value, down, combine);
                $from(lanes, first as _, lanes.trailing_zeros()) as $type
            }
        }
    )*};
}

reductions! {
    lanework_reduce_int32: i32, lanework_shuffle_down_32, lanework_shuffle_32,
        1 i32::wrapping_add, 2 i32::wrapping_mul, 3 i32::min, 4 i32::max, 5 i32::bitand, 6 i32::bitor, 7 i32::bitxor;
    lanework_reduce_int64: i64, lanework_shuffle_down_64, lanework_shuffle_64,
        1 i64::wrapping_add, 2 i64::wrapping_mul, 3 i64::min, 4 i64::max, 5 i64::bitand, 6 i64::bitor, 7 i64::bitxor;
    lanework_reduce_float: f32, lanework_shuffle_down_float, lanework_shuffle_float,
        1 f32::add, 2 f32::mul, 3 f32::min, 4 f32::max;
    lanework_reduce_double: f64, lanework_shuffle_down_double, lanework_shuffle_double,
        1 f64::add, 2 f64::mul, 3 f64::min, 4 f64::max;
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_all_lanes() -> u64 {
    u64::MAX >> (u64::BITS - crate::arch::warp_size())
}
