//! Formatting into a string.

use core::ffi::{VaList, c_char};
use core::mem::transmute;
use core::slice;

use super::strings::strnlen;
use crate::arch::{Gpu, Hardware};
use crate::common::console;
use crate::libc::digits::Sink;
use crate::libc::format::{self, Arguments};

/// Counts all characters, and keeps those that leave room for a NUL.
struct Buffer {
    start: *mut u8,
    room: usize,
    length: usize,
}

impl Sink for Buffer {
    fn put(&mut self, byte: u8) {
        if self.length + 1 < self.room {
            unsafe { *self.start.add(self.length) = byte };
        }
        self.length += 1;
    }
}

unsafe fn text<'a>(start: *const c_char, most: usize) -> &'a [u8] {
    unsafe { slice::from_raw_parts(start.cast(), strnlen(start.cast(), most)) }
}

/// On both GPUs a `va_list` is the address of the arguments. rustc's `arg` is invalid for NVIDIA.
struct List(*const u8);

impl List {
    unsafe fn arg<T>(&mut self) -> T {
        // A driver's library wants each aligned to its size. Without one they are packed.
        let alignment = if Hardware::DRIVER_HEAP.is_some() {
            size_of::<T>()
        } else {
            4
        };
        let at = self
            .0
            .wrapping_add(self.0.addr().wrapping_neg() % alignment);
        self.0 = at.wrapping_add(size_of::<T>());
        unsafe { at.cast::<Packed<T>>().read().0 }
    }
}

#[repr(C, packed(4))]
struct Packed<T>(T);

impl Arguments for List {
    fn int(&mut self) -> i32 {
        unsafe { self.arg() }
    }

    fn long(&mut self) -> i64 {
        unsafe { self.arg() }
    }

    fn double(&mut self) -> f64 {
        unsafe { self.arg() }
    }

    fn string(&mut self, most: usize) -> &[u8] {
        match unsafe { self.arg::<*const c_char>() } {
            start if start.is_null() => b"(null)",
            start => unsafe { text(start, most) },
        }
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn fill(start: *mut u8, room: usize, format: *const c_char, arguments: VaList) -> i32 {
    let mut arguments = List(unsafe { transmute::<VaList, *const u8>(arguments) });
    let (length, format) = (0, unsafe { text(format, usize::MAX) });
    let mut to = Buffer {
        start,
        room,
        length,
    };
    if format::write(&mut to, format, &mut arguments).is_err() {
        console::fail(c"snprintf on the device lacks %a, %n, %L, wide and numbered arguments");
    }
    if room != 0 {
        unsafe { *start.add(to.length.min(room - 1)) = 0 };
    }
    to.length as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn vsnprintf(
    to: *mut u8,
    room: usize,
    format: *const c_char,
    arguments: VaList,
) -> i32 {
    unsafe { fill(to, room, format, arguments) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn snprintf(
    to: *mut u8,
    room: usize,
    format: *const c_char,
    arguments: ...
) -> i32 {
    unsafe { fill(to, room, format, arguments) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn vsprintf(to: *mut u8, format: *const c_char, arguments: VaList) -> i32 {
    unsafe { fill(to, usize::MAX, format, arguments) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sprintf(to: *mut u8, format: *const c_char, arguments: ...) -> i32 {
    unsafe { fill(to, usize::MAX, format, arguments) }
}
