//! The `error` directive.

use core::ffi::c_char;

use crate::abi::Ident;
use crate::abi::rpc::Stream;
use crate::common::console;

/// `error at(execution)`. `message` is null without the clause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_error(_at: *const Ident, severity: i32, message: *const c_char) {
    const WARNING: i32 = 1;
    let unnamed = c"an error directive was reached".as_ptr();
    let message = if message.is_null() { unnamed } else { message };
    if severity != WARNING {
        unsafe { console::stop(message) }
    }
    let format = c"OpenMP warning: %s\n".as_ptr();
    unsafe { console::print(Stream::ERROR, format, (&raw const message).cast()) };
}
