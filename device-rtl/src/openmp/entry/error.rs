//! The `error` directive.

use core::ffi::c_char;

use crate::abi::Ident;
use crate::abi::rpc::Stream;
use crate::arch::{Gpu, Hardware};
use crate::common::{console, started};
use crate::openmp::state::launch::{self, Mode};
use crate::openmp::state::level;

/// `error at(execution)`. `message` is null without the clause.
#[unsafe(export_name = "stops:__kmpc_error")]
pub unsafe extern "C" fn __kmpc_error(_at: *const Ident, severity: i32, message: *const c_char) {
    const WARNING: i32 = 1;
    let unnamed = c"an error directive was reached".as_ptr();
    let message = if message.is_null() { unnamed } else { message };
    if severity != WARNING {
        unsafe { console::stop(message) }
    }
    // OpenMPOpt puts no guard around this call when it has every thread run the sequential code.
    let is_echo = started::is_known()
        && launch::mode() == Mode::Converted
        && level::of_warp().is_empty()
        && Hardware::thread() != 0;
    if !is_echo {
        let format = c"OpenMP warning: %s\n".as_ptr();
        unsafe { console::print(Stream::ERROR, format, (&raw const message).cast()) };
    }
}
