//! A drop-in `libhsa-runtime64.so`, with the part of HSA that libomptarget uses.
//!
//! It offers one CPU agent and the simulated GPUs. Work that is submitted runs when the host next
//! waits for a signal or reads one.
//!
//! The safety contract of every exported function is that of the HSA manual: pointers are valid
//! for what the manual says is read or written, and handles are live ones from this library.

#![allow(
    clippy::missing_safety_doc,
    reason = "all entry points share the contract above"
)]

mod agent;
mod executable;
mod memory;
mod queue;
mod signal;

use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::sync::LazyLock;

use lanework_amdgcn::Gpu;
use lanework_debugger::session;
use lanework_machine::{Device, stop};

static DEVICE: LazyLock<&Device> = LazyLock::new(|| Device::from_environment(session()));

fn gpu() -> Gpu {
    or_stop(DEVICE.options().arch.try_into())
}

/// libomptarget would answer an error code by running on the host, or by a message without a cause.
fn or_stop<T>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|error| stop(format!("{error:#}")))
}

fn unimplemented(what: impl Display) -> ! {
    stop(format!(
        "unsupported: the simulator does not implement {what}"
    ))
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

impl Status {
    const SUCCESS: Self = Self(0);
    const INVALID_ARGUMENT: Self = Self(0x1001);
    const OUT_OF_RESOURCES: Self = Self(0x1008);
    const INVALID_SYMBOL_NAME: Self = Self(0x1013);
}

/// Where the caller wants a result. Only C code makes one, so holding it proves that it may be
/// written with what the HSA manual prescribes.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    fn put(self, value: T) -> Status {
        if self.0.is_null() {
            return Status::INVALID_ARGUMENT;
        }
        // SAFETY: the caller of the entry point gave this place for a `T`.
        unsafe { self.0.write_unaligned(value) };
        Status::SUCCESS
    }
}

/// The value of an attribute.
enum Info {
    Flag(bool),
    Word(u32),
    Long(u64),
    /// Written with a terminating zero.
    Text(String),
    Shorts([u16; 3]),
    Words([u32; 3]),
}

impl Out<c_void> {
    /// `info` must have the type that the manual gives to the attribute.
    fn answer(self, info: Info) -> Status {
        let bytes = match info {
            Info::Flag(flag) => vec![flag.into()],
            Info::Word(word) => word.to_ne_bytes().into(),
            Info::Long(long) => long.to_ne_bytes().into(),
            Info::Text(text) => (text + "\0").into_bytes(),
            Info::Shorts(shorts) => shorts.map(u16::to_ne_bytes).concat(),
            Info::Words(words) => words.map(u32::to_ne_bytes).concat(),
        };
        if self.0.is_null() {
            return Status::INVALID_ARGUMENT;
        }
        // SAFETY: the caller of the entry point gave room for the attribute that it asked for.
        unsafe { self.0.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
        Status::SUCCESS
    }
}

type Visitor = extern "C" fn(u64, *mut c_void) -> Status;

/// Calls `visitor` for each handle, until one call gives another status than success.
fn visit(handles: &[u64], visitor: Visitor, data: *mut c_void) -> Status {
    let mut statuses = handles.iter().map(|&handle| visitor(handle, data));
    statuses
        .find(|&status| status != Status::SUCCESS)
        .unwrap_or(Status::SUCCESS)
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_init() -> Status {
    gpu();
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_shut_down() -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_status_string(status: Status, text: Out<*const c_char>) -> Status {
    let description = match status {
        Status::SUCCESS => c"HSA_STATUS_SUCCESS",
        Status::INVALID_ARGUMENT => c"HSA_STATUS_ERROR_INVALID_ARGUMENT",
        Status::OUT_OF_RESOURCES => c"HSA_STATUS_ERROR_OUT_OF_RESOURCES",
        Status::INVALID_SYMBOL_NAME => c"HSA_STATUS_ERROR_INVALID_SYMBOL_NAME",
        _ => return Status::INVALID_ARGUMENT,
    };
    text.put(description.as_ptr())
}

/// The handler is never called: the simulator reports a memory fault itself, and ends the process.
#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_register_system_event_handler(
    _handler: *const c_void,
    _data: *mut c_void,
) -> Status {
    Status::SUCCESS
}

// libomptarget looks these up but does not call them, and without one it would ignore the device.

#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_create() -> Status {
    unimplemented("hsa_executable_create")
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_executable_iterate_symbols() -> Status {
    unimplemented("hsa_executable_iterate_symbols")
}
