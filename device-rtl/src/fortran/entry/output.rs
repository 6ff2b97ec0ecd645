//! List-directed output, and `stop`. A result of true says that there was no error.

use core::slice;

use super::Source;
use crate::common::console;
use crate::fortran::array::Array;
use crate::fortran::listing::Real::{Double, Single};
use crate::fortran::listing::Value::{Complex, Integer, Logical, Real};
use crate::fortran::print::{self, Statement};

#[unsafe(no_mangle)]
pub extern "C" fn _FortranAioBeginExternalListOutput(
    unit: i32,
    _: Source,
    _line: i32,
) -> *mut Statement {
    Statement::begin(unit)
}

macro_rules! values {
    ($($name:ident($($part:ident: $type:ty),*) $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name(statement: &mut Statement, $($part: $type),*) -> bool {
            statement.value($value);
            true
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
    statement: &mut Statement,
    text: *const u8,
    length: usize,
) -> bool {
    statement.string(unsafe { slice::from_raw_parts(text, length) });
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn _FortranAioOutputDescriptor(statement: &mut Statement, array: Array) -> bool {
    statement.array(array);
    true
}

/// Returns the value for `iostat`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn _FortranAioEndIoStatement(statement: *mut Statement) -> i32 {
    unsafe { Statement::end(statement) };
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
