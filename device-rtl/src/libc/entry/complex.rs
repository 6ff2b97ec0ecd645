//! What clang calls for complex arithmetic in a file that includes no complex header.
//!
//! The `unadjusted` ABI returns the types as they are written, which is how clang expects them.

#![expect(improper_ctypes_definitions, reason = "the ABI is LLVM's, not C's")]

use crate::arch::{FloatPair, float_pair};
use crate::libc::complex::Complex;

fn widen(real: f32, imaginary: f32) -> Complex {
    Complex(real.into(), imaginary.into())
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __muldc3(a: f64, b: f64, c: f64, d: f64) -> (f64, f64) {
    let Complex(real, imaginary) = Complex(a, b).times(Complex(c, d));
    (real, imaginary)
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __divdc3(a: f64, b: f64, c: f64, d: f64) -> (f64, f64) {
    let Complex(real, imaginary) = Complex(a, b).over(Complex(c, d));
    (real, imaginary)
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __mulsc3(a: f32, b: f32, c: f32, d: f32) -> FloatPair {
    let Complex(real, imaginary) = widen(a, b).times(widen(c, d));
    float_pair(real as f32, imaginary as f32)
}

#[unsafe(no_mangle)]
pub extern "unadjusted" fn __divsc3(a: f32, b: f32, c: f32, d: f32) -> FloatPair {
    let Complex(real, imaginary) = widen(a, b).over(widen(c, d));
    float_pair(real as f32, imaginary as f32)
}
