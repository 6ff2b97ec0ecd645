//! What the plugin calls on NVIDIA to convert between reals and integers of 128 bits.

use crate::libc::wide;

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __lanework_wide_to_double(number: u128, is_signed: u32) -> f64 {
    wide::to_double(number, is_signed != 0)
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __lanework_wide_to_float(number: u128, is_signed: u32) -> f32 {
    wide::to_float(number, is_signed != 0)
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __lanework_wide_from_double(value: f64) -> u128 {
    wide::from_double(value)
}
