//! Complex arithmetic, which clang calls in a file that includes no complex header, and functions.
//!
//! The `unadjusted` ABI returns the types as they are written, which is how clang expects them.

#![expect(improper_ctypes_definitions, reason = "the ABI is LLVM's, not C's")]

use crate::arch::{FloatPair, float_pair};
use crate::libc::complex::Complex;
use crate::libc::math::{atan2, hypot};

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

/// The plugin calls these for the functions of `<complex.h>`, of `float` too.
macro_rules! functions {
    ($($name:ident($z:ident $(, $more:ident: $type:ty)*) $result:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "unadjusted" fn $name(real: f64, imaginary: f64 $(, $more: $type)*) -> (f64, f64) {
            let $z = Complex(real, imaginary);
            let Complex(real, imaginary) = $result;
            (real, imaginary)
        }
    )*};
}

functions! {
    __lanework_cabs(z) Complex(hypot(z.0, z.1), 0.0);
    __lanework_carg(z) Complex(atan2(z.1, z.0), 0.0);
    __lanework_creal(z) z;
    __lanework_cimag(z) Complex(z.1, 0.0);
    __lanework_conj(z) Complex(z.0, -z.1);
    __lanework_cproj(z) z.projected();
    __lanework_csqrt(z) z.sqrt();
    __lanework_cexp(z) z.exp();
    __lanework_clog(z) z.log();
    __lanework_cpow(z, x: f64, y: f64) z.power(Complex(x, y));
    __lanework_cpowi(z, exponent: i64) z.whole_power(exponent);
    __lanework_csin(z) z.turned(Complex::sinh);
    __lanework_ccos(z) Complex(-z.1, z.0).cosh();
    __lanework_ctan(z) z.turned(Complex::tanh);
    __lanework_csinh(z) z.sinh();
    __lanework_ccosh(z) z.cosh();
    __lanework_ctanh(z) z.tanh();
    __lanework_casin(z) z.asin();
    __lanework_cacos(z) z.acos();
    __lanework_catan(z) z.turned(Complex::atanh);
    __lanework_casinh(z) z.turned(Complex::asin);
    __lanework_cacosh(z) z.acosh();
    __lanework_catanh(z) z.atanh();
}
