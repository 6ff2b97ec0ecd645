//! The parts of `string.h` and `stdlib.h` that ordinary code calls.

use core::ptr::{self, null};

/// Returns the first place below `limit` where `ends` holds, or else `limit`.
fn until(limit: usize, ends: impl Fn(usize) -> bool) -> usize {
    (0..limit).find(|&at| ends(at)).unwrap_or(limit)
}

/// Compares up to `limit` bytes, and for strings not past a NUL.
unsafe fn compare(left: *const u8, right: *const u8, limit: usize, are_strings: bool) -> i32 {
    let pair = |at| unsafe { (i32::from(*left.add(at)), i32::from(*right.add(at))) };
    (0..limit)
        .map(pair)
        .find(|&(left, right)| left != right || are_strings && left == 0)
        .map_or(0, |(left, right)| left - right)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, bytes: usize) -> *mut u8 {
    unsafe { ptr::copy_nonoverlapping(from, to, bytes) };
    to
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, bytes: usize) -> *mut u8 {
    unsafe { ptr::copy(from, to, bytes) };
    to
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn memset(to: *mut u8, byte: i32, bytes: usize) -> *mut u8 {
    unsafe { to.write_bytes(byte as u8, bytes) };
    to
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, bytes: usize) -> i32 {
    unsafe { compare(left, right, bytes, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn memchr(start: *const u8, byte: i32, bytes: usize) -> *const u8 {
    let at = until(bytes, |at| unsafe { *start.add(at) } == byte as u8);
    if at < bytes {
        start.wrapping_add(at)
    } else {
        null()
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strnlen(text: *const u8, limit: usize) -> usize {
    until(limit, |at| unsafe { *text.add(at) } == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strlen(text: *const u8) -> usize {
    unsafe { strnlen(text, usize::MAX) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strcmp(left: *const u8, right: *const u8) -> i32 {
    unsafe { compare(left, right, usize::MAX, true) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strncmp(left: *const u8, right: *const u8, limit: usize) -> i32 {
    unsafe { compare(left, right, limit, true) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strchr(text: *const u8, character: i32) -> *const u8 {
    unsafe { memchr(text, character, strlen(text) + 1) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strrchr(text: *const u8, character: i32) -> *const u8 {
    unsafe {
        let mut places = (0..strlen(text) + 1).rev().map(|index| text.add(index));
        let found = places.find(|place| place.read() == character as u8);
        found.unwrap_or(core::ptr::null())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strcpy(to: *mut u8, from: *const u8) -> *mut u8 {
    unsafe { memcpy(to, from, strlen(from) + 1) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strncpy(to: *mut u8, from: *const u8, bytes: usize) -> *mut u8 {
    unsafe {
        let length = strnlen(from, bytes);
        memset(to.add(length), 0, bytes - length);
        memcpy(to, from, length)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn strcat(to: *mut u8, from: *const u8) -> *mut u8 {
    unsafe { strcpy(to.add(strlen(to)), from) };
    to
}

#[unsafe(no_mangle)]
pub extern "C" fn abs(number: i32) -> i32 {
    number.wrapping_abs()
}

#[unsafe(no_mangle)]
pub extern "C" fn labs(number: i64) -> i64 {
    number.wrapping_abs()
}

#[unsafe(no_mangle)]
pub extern "C" fn llabs(number: i64) -> i64 {
    number.wrapping_abs()
}
