//! Printing, and stopping a kernel with a message.
//!
//! Where the driver cannot print, a program that can reach this has a host thread that polls while
//! its kernels run.

use core::ffi::{CStr, c_char, c_void};

use crate::abi::rpc::Stream;
use crate::arch::{Console, Gpu, Hardware};

/// # Safety
/// As for `vfprintf`.
pub unsafe fn print(stream: Stream, format: *const c_char, arguments: *const c_void) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { Hardware::print(stream, format, arguments) }
}

/// As `fflush`.
pub fn flush(stream: Stream) -> i32 {
    Hardware::flush(stream)
}

/// Prints `message` as it is, and stops the kernel.
///
/// # Safety
/// `message` ends in NUL.
#[inline(always)]
pub unsafe fn stop(message: *const c_char) -> ! {
    // SAFETY: the string ends in NUL.
    unsafe { Hardware::stop(message) }
}

/// As `__assert_fail`.
///
/// # Safety
/// The strings end in NUL.
#[inline(always)]
pub unsafe fn fail_assertion(
    condition: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
) -> ! {
    // SAFETY: the caller's promise.
    unsafe { Hardware::fail_assertion(condition, file, line, function) }
}

/// Prints `message` and stops the kernel. The checked runtime adds the caller's place.
#[inline(always)]
pub fn fail(message: &'static CStr) -> ! {
    cfg_select! {
        feature = "checked" => crate::debug::report::fail(message),
        // SAFETY: the string ends in NUL.
        _ => unsafe { stop(message.as_ptr()) },
    }
}

/// As `fail`, for a limit that plain programs can reach. It never needs the polling thread, and
/// goes without the message instead, unless the build is for debugging.
#[inline(always)]
pub fn fail_cheaply(message: &'static CStr) -> ! {
    if Hardware::can_stop_cheaply() {
        fail(message);
    }
    Hardware::trap()
}
