//! Signals, which are the only points at which the simulated GPU gets to run.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use lanework_machine::Command;

use crate::{DEVICE, Out, Status, queue};

pub struct Signal {
    value: AtomicI64,
    is_doorbell: bool,
}

/// A counted reference to a signal, or null.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    pub fn new(value: i64, is_doorbell: bool) -> Self {
        Self(Arc::into_raw(Arc::new(Signal {
            value: value.into(),
            is_doorbell,
        })) as usize)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self(bits as usize)
    }

    /// # Safety
    /// The handle is null or has not been destroyed.
    pub unsafe fn get(self) -> Option<Arc<Signal>> {
        let pointer = self.0 as *const Signal;
        // SAFETY: the handle holds a count of its own until it is destroyed.
        (!pointer.is_null()).then(|| unsafe {
            Arc::increment_strong_count(pointer);
            Arc::from_raw(pointer)
        })
    }
}

impl Signal {
    pub fn is_zero(&self) -> bool {
        self.value.load(SeqCst) == 0
    }

    pub fn count_down(&self) {
        self.value.fetch_sub(1, SeqCst);
    }

    /// Returns the value if it is equal to (0), not equal to (1), below (2) or at least (3) `other`.
    fn meeting(&self, condition: u32, other: i64) -> Option<i64> {
        let value = self.value.load(SeqCst);
        let holds = match condition {
            0 => value == other,
            1 => value != other,
            2 => value < other,
            _ => value >= other,
        };
        holds.then_some(value)
    }
}

/// # Safety
/// The handle has not been destroyed.
unsafe fn live(handle: Handle) -> Arc<Signal> {
    // SAFETY: the caller's promise.
    unsafe { handle.get() }
        .unwrap_or_else(|| lanework_machine::stop("invalid operation: a signal is null"))
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_signal_create(
    value: i64,
    _consumer_count: u32,
    _consumers: *const u64,
    signal: Out<Handle>,
) -> Status {
    signal.put(Handle::new(value, false))
}

#[unsafe(no_mangle)]
pub extern "C" fn hsa_amd_signal_create(
    value: i64,
    _consumer_count: u32,
    _consumers: *const u64,
    _attributes: u64,
    signal: Out<Handle>,
) -> Status {
    signal.put(Handle::new(value, false))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_destroy(handle: Handle) -> Status {
    if handle.0 == 0 {
        return Status::INVALID_ARGUMENT;
    }
    // SAFETY: this gives up the handle's own count.
    unsafe { Arc::decrement_strong_count(handle.0 as *const Signal) };
    Status::SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_store_screlease(handle: Handle, value: i64) {
    // SAFETY: the handle is live.
    let signal = unsafe { live(handle) };
    signal.value.store(value, SeqCst);
    if signal.is_doorbell {
        queue::ring(handle);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_store_relaxed(handle: Handle, value: i64) {
    // SAFETY: the contract is the same.
    unsafe { hsa_signal_store_screlease(handle, value) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_subtract_screlease(handle: Handle, value: i64) {
    // SAFETY: the handle is live.
    unsafe { live(handle) }.value.fetch_sub(value, SeqCst);
}

/// Advancing after the read lets the caller see work that has not finished, as on hardware.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_load_scacquire(handle: Handle) -> i64 {
    // SAFETY: the handle is live.
    let value = unsafe { live(handle) }.value.load(SeqCst);
    if value != 0 {
        DEVICE.advance();
    }
    value
}

/// The time limit is only a hint, and is ignored so that the schedule does not depend on time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_signal_wait_scacquire(
    handle: Handle,
    condition: u32,
    other: i64,
    _time_limit: u64,
    _manner: u32,
) -> i64 {
    // SAFETY: the handle is live.
    let signal = unsafe { live(handle) };
    let mut seen = 0;
    DEVICE.wait(|_| {
        signal
            .meeting(condition, other)
            .inspect(|&value| seen = value)
            .is_some()
    });
    seen
}

type Handler = extern "C" fn(i64, *mut c_void) -> bool;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsa_amd_signal_async_handler(
    handle: Handle,
    condition: u32,
    other: i64,
    handler: Handler,
    data: *mut c_void,
) -> Status {
    // SAFETY: the handle is live.
    watch(
        unsafe { live(handle) },
        condition,
        other,
        handler,
        data as usize,
    );
    Status::SUCCESS
}

/// Calls `handler` when the condition holds, and again for as long as it returns true.
fn watch(signal: Arc<Signal>, condition: u32, other: i64, handler: Handler, data: usize) {
    let mut machine = DEVICE.lock();
    let (stream, watched) = (machine.create_stream(), signal.clone());
    machine.submit(
        stream,
        Command::WaitUntil(Box::new(move || {
            watched.meeting(condition, other).is_some()
        })),
    );
    let call = move || {
        if handler(signal.value.load(SeqCst), data as *mut c_void) {
            watch(signal, condition, other, handler, data);
        }
    };
    machine.submit(stream, Command::Callback(Box::new(call)));
}
