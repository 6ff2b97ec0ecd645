//! Output statements, and `stop`. A result of true says that there was no error.

use core::ffi::c_void;
use core::slice;

use super::Source;
use crate::common::console;
use crate::fortran::array::Array;
use crate::fortran::listing::Real::{Double, Single};
use crate::fortran::listing::Value::{Complex, Integer, Logical, Real};
use crate::fortran::print::{self, Formatted, Listed, Statement, Unit};

/// A statement's address, whose lowest bit says that it has a format. LLVM follows that bit from
/// call to call, so a program gets the code of only the kinds that it uses. `flush` has no address.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Cookie(*mut c_void);

impl Cookie {
    fn listed(unit: Unit) -> Self {
        Self((Listed::begin(unit) as usize & !1) as _)
    }

    unsafe fn formatted(unit: Unit, format: *const u8, length: usize, in_array: Array) -> Self {
        let (format, length) = match in_array.is_present() {
            true if in_array.is_contiguous(usize::MAX) => {
                let header = in_array.header();
                (
                    header.base.cast_const(),
                    in_array.size() * header.element_bytes,
                )
            }
            true => console::fail(c"on the device, a format must be contiguous"),
            false => (format, length),
        };
        Self((unsafe { Formatted::begin(unit, format, length) } as usize | 1) as _)
    }
}

/// Does something with a statement of either kind.
macro_rules! with {
    ($cookie:ident, |$statement:ident| $action:expr) => {{
        let address = $cookie.0 as usize & !1;
        if $cookie.0 as usize & 1 == 0 {
            let $statement = unsafe { &mut *(address as *mut Listed) };
            $action;
        } else {
            let $statement = unsafe { &mut *(address as *mut Formatted) };
            $action;
        }
        true
    }};
}

#[unsafe(no_mangle)]
pub extern "C" fn _FortranAioBeginExternalListOutput(unit: i32, _: Source, _line: i32) -> Cookie {
    Cookie::listed(Unit::numbered(unit))
}

#[unsafe(no_mangle)]
pub extern "C" fn _FortranAioBeginInternalListOutput(
    string: *mut u8,
    room: usize,
    _scratch: *mut c_void,
    _scratch_bytes: usize,
    _: Source,
    _line: i32,
) -> Cookie {
    Cookie::listed(Unit::Internal(string, room, true))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioBeginExternalFormattedOutput(
    format: *const u8,
    length: usize,
    in_array: Array,
    unit: i32,
    _: Source,
    _line: i32,
) -> Cookie {
    unsafe { Cookie::formatted(Unit::numbered(unit), format, length, in_array) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioBeginInternalFormattedOutput(
    string: *mut u8,
    room: usize,
    format: *const u8,
    length: usize,
    in_array: Array,
    _scratch: *mut c_void,
    _scratch_bytes: usize,
    _: Source,
    _line: i32,
) -> Cookie {
    unsafe { Cookie::formatted(Unit::Internal(string, room, true), format, length, in_array) }
}

#[unsafe(no_mangle)]
pub extern "C" fn _FortranAioBeginFlush(unit: i32, _: Source, _line: i32) -> Cookie {
    if let Unit::External(stream) = Unit::numbered(unit) {
        console::flush(stream);
    }
    Cookie(core::ptr::null_mut())
}

/// Only a statement with a format can have `advance=`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioSetAdvance(cookie: Cookie, word: *const u8, _: usize) -> bool {
    let statement = (cookie.0 as usize & !1) as *mut Formatted;
    unsafe { (*statement).format.stays = (*word).eq_ignore_ascii_case(&b'n') };
    true
}

macro_rules! values {
    ($($name:ident($($part:ident: $type:ty),*) $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(cookie: Cookie, $($part: $type),*) -> bool {
            with!(cookie, |it| it.value($value, size_of::<($($type,)*)>() as u32))
        }
    )*};
}

values! {
    _FortranAioOutputLogical(is_true: bool) Logical(is_true);
    _FortranAioOutputInteger8(number: i8) Integer(number.into());
    _FortranAioOutputInteger16(number: i16) Integer(number.into());
    _FortranAioOutputInteger32(number: i32) Integer(number.into());
    _FortranAioOutputInteger64(number: i64) Integer(number);
    _FortranAioOutputReal32(number: f32) Real(Single(number));
    _FortranAioOutputReal64(number: f64) Real(Double(number));
    _FortranAioOutputComplex32(real: f32, imaginary: f32) Complex(Single(real), Single(imaginary));
    _FortranAioOutputComplex64(real: f64, imaginary: f64) Complex(Double(real), Double(imaginary));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioOutputAscii(
    cookie: Cookie,
    text: *const u8,
    length: usize,
) -> bool {
    let text = unsafe { slice::from_raw_parts(text, length) };
    with!(cookie, |it| it.string(text))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioOutputDescriptor(cookie: Cookie, array: Array) -> bool {
    with!(cookie, |it| it.array(array))
}

/// Returns the value for `iostat`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioEndIoStatement(cookie: Cookie) -> i32 {
    if !cookie.0.is_null() {
        with!(cookie, |it| unsafe { print::end(it) });
    }
    0
}

/// A kernel can stop only as a failure, which is never quiet.
#[unsafe(no_mangle)]
pub extern "C" fn _FortranAStopStatement(code: i32, is_error: bool, _is_quiet: bool) -> ! {
    print::stop(is_error, code, &[])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAStopStatementText(
    text: *const u8,
    length: usize,
    is_error: bool,
    _is_quiet: bool,
) -> ! {
    print::stop(is_error, 0, unsafe { slice::from_raw_parts(text, length) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAReportFatalUserError(
    message: Source,
    _: Source,
    _line: i32,
) -> ! {
    unsafe { console::stop(message) }
}
