//! Lines that say where the caller is: those of a failed check, and those of the trace.

use core::ffi::{CStr, c_char};

use super::located::{self, LINE};
use super::{memory, thread};
use crate::abi::DeviceEnvironment;
use crate::abi::rpc::Stream;
use crate::arch::{Gpu, Hardware};
use crate::common::console;
use crate::openmp::state::launch;

/// # Safety
/// `text` is null or ends in NUL.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() {
        return &[];
    }
    let mut length = 0;
    // SAFETY: the caller's promise. A plain loop would become a call of `strlen`.
    unsafe {
        while text.add(length).read_volatile() != 0 {
            length += 1;
        }
        core::slice::from_raw_parts(text.cast(), length)
    }
}

/// Returns `message` with the caller's place before it, in a block of `LINE` bytes, or else null.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn compose(message: *const c_char) -> *mut u8 {
    // The driver may read a message where no stack can be reached.
    let line = memory::allocate(LINE);
    // SAFETY: only its thread writes a record, and the block is the caller's.
    unsafe {
        if let Some(line) = line.cast::<[u8; LINE]>().as_mut() {
            let location = thread::own_if_any().map_or(0, |thread| (*thread).location);
            let who = [Hardware::block(), Hardware::thread()];
            located::write(line, bytes(location as *const c_char), who, bytes(message));
        }
    }
    line
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn fail(message: &'static CStr) -> ! {
    let (plain, line) = (message.as_ptr(), compose(message.as_ptr()));
    // SAFETY: both end in NUL.
    unsafe { console::stop(if line.is_null() { plain } else { line.cast() }) }
}

/// The call returns in the lanes that pass, so in lockstep the others are not held back.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn ensure(holds: bool, message: &'static CStr) {
    if !holds {
        fail(message);
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn trace(event: &'static CStr) {
    if launch::device().debug_kind & DeviceEnvironment::TRACING == 0 {
        return;
    }
    let line = compose(event.as_ptr());
    if !line.is_null() {
        // SAFETY: the format takes one string, and the line ends in NUL.
        unsafe { console::print(Stream::ERROR, c"%s\n".as_ptr(), (&raw const line).cast()) };
        memory::free(line, LINE);
    }
}
