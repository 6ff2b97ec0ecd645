//! `critical`.

use crate::abi::Ident;
use crate::sync::lock::Lock;

/// clang lets one lane of a warp in at a time. All teams share `name`, and so exclude each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_critical(_location: *const Ident, _thread: i32, name: Lock) {
    unsafe { name.take() }
}

/// A hint changes nothing: there is one kind of lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_critical_with_hint(
    _location: *const Ident,
    _thread: i32,
    name: Lock,
    _hint: u32,
) {
    unsafe { name.take() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_end_critical(_location: *const Ident, _thread: i32, name: Lock) {
    unsafe { name.give_back() }
}
