//! The real functions that the runtime uses. The plugin takes them from the vendor's library.

unsafe extern "C" {
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn atan2(y: f64, x: f64) -> f64;
    pub safe fn cos(x: f64) -> f64;
    pub safe fn cosh(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
    pub safe fn exp(x: f64) -> f64;
    pub safe fn hypot(x: f64, y: f64) -> f64;
    pub safe fn log(x: f64) -> f64;
    pub safe fn log1p(x: f64) -> f64;
    pub safe fn sin(x: f64) -> f64;
    pub safe fn sinh(x: f64) -> f64;
}

pub fn sqrt(x: f64) -> f64 {
    cfg_select! {
        gpu => core::intrinsics::sqrtf64(x),
        _ => {
            unsafe extern "C" {
                safe fn sqrt(x: f64) -> f64;
            }
            sqrt(x)
        }
    }
}

/// Returns 2 to a power from -1022 to 1023.
pub fn two_to(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
