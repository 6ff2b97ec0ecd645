//! Printing, and stopping with a message.

use core::ffi::{CStr, VaList, c_char, c_void};
use core::mem::transmute;

use crate::abi::rpc::Stream;
use crate::arch::{Gpu, Hardware};
use crate::common::console;

const EOF: i32 = -1;

#[unsafe(no_mangle)]
static stdout: Stream = Stream::OUTPUT;

#[unsafe(no_mangle)]
static stderr: Stream = Stream::ERROR;

/// Prints one value. Returns `result`, or `EOF` after an error.
unsafe fn put(stream: Stream, format: &CStr, value: u64, result: i32) -> i32 {
    let printed = unsafe { console::print(stream, format.as_ptr(), (&raw const value).cast()) };
    if printed < 0 { EOF } else { result }
}

/// On both GPUs a `va_list` is the address of the arguments.
unsafe fn print(stream: Stream, format: *const c_char, arguments: VaList) -> i32 {
    unsafe {
        console::print(
            stream,
            format,
            transmute::<VaList, *const c_void>(arguments),
        )
    }
}

crate::arch::without_driver_library! {
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn printf(format: *const c_char, arguments: ...) -> i32 {
        unsafe { print(Stream::OUTPUT, format, arguments) }
    }

    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn vprintf(format: *const c_char, arguments: VaList) -> i32 {
        unsafe { print(Stream::OUTPUT, format, arguments) }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fprintf(stream: Stream, format: *const c_char, arguments: ...) -> i32 {
    unsafe { print(stream, format, arguments) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn vfprintf(stream: Stream, format: *const c_char, arguments: VaList) -> i32 {
    unsafe { print(stream, format, arguments) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn puts(text: *const c_char) -> i32 {
    unsafe { put(Stream::OUTPUT, c"%s\n", text as u64, 0) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fputs(text: *const c_char, stream: Stream) -> i32 {
    unsafe { put(stream, c"%s", text as u64, 0) }
}

#[unsafe(no_mangle)]
pub extern "C" fn fputc(character: i32, stream: Stream) -> i32 {
    let byte = character as u8;
    unsafe { put(stream, c"%c", byte.into(), byte.into()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn putc(character: i32, stream: Stream) -> i32 {
    fputc(character, stream)
}

#[unsafe(no_mangle)]
pub extern "C" fn putchar(character: i32) -> i32 {
    fputc(character, Stream::OUTPUT)
}

#[unsafe(no_mangle)]
pub extern "C" fn fflush(stream: Stream) -> i32 {
    console::flush(stream)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __assert_fail(
    condition: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
) -> ! {
    unsafe { console::fail_assertion(condition, file, line, function) }
}

#[unsafe(no_mangle)]
pub extern "C" fn abort() -> ! {
    console::fail(c"device code called abort")
}

/// The plugin makes `__builtin_trap()` a call of this on AMD.
#[unsafe(no_mangle)]
pub extern "C" fn __lanework_trap() -> ! {
    Hardware::trap()
}
