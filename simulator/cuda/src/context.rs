//! Each device's primary context, with its limits.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use lanework_machine::{MAX_DEVICES, stop};
use lanework_ptx::{Entry, Heap};

use crate::device::exists;
use crate::{Handle, INVALID_DEVICE, INVALID_VALUE, Out, SUCCESS, Status, answer};

const LIMIT_STACK: c_int = 0;
const LIMIT_HEAP: c_int = 2;

pub struct Context {
    pub device: u32,
    pub stack_bytes: AtomicU32,
    pub heap: Arc<Heap>,
    users: AtomicU32,
    flags: AtomicU32,
}

/// A context's handle is its device's number plus one.
static CONTEXTS: LazyLock<[Context; MAX_DEVICES]> = LazyLock::new(|| {
    std::array::from_fn(|device| Context {
        device: device as u32,
        stack_bytes: 1024.into(),
        heap: Arc::default(),
        users: 0.into(),
        flags: 0.into(),
    })
});

thread_local! {
    static CURRENT: Cell<Option<&'static Context>> = const { Cell::new(None) };
}

/// The calling thread's context.
pub fn current() -> &'static Context {
    CURRENT
        .get()
        .unwrap_or_else(|| stop("a host thread used CUDA with no current context"))
}

fn with(device: u32, work: impl FnOnce(&'static Context) -> Status) -> Status {
    if exists(device) {
        work(&CONTEXTS[device as usize])
    } else {
        INVALID_DEVICE
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxGetState(
    device: u32,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Status {
    with(device, |context| {
        answer(flags, context.flags.load(Relaxed));
        answer(active, (context.users.load(Relaxed) > 0).into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxSetFlags_v2(device: u32, flags: c_uint) -> Status {
    with(device, |context| {
        context.flags.store(flags, Relaxed);
        SUCCESS
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRetain(handle: Out<Handle>, device: u32) -> Status {
    with(device, |context| {
        context.users.fetch_add(1, Relaxed);
        answer(handle, device as Handle + 1)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRelease_v2(device: u32) -> Status {
    with(device, |context| {
        let users = &context.users;
        users
            .try_update(Relaxed, Relaxed, |users| users.checked_sub(1))
            .map_or(INVALID_VALUE, |_| SUCCESS)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCurrent(handle: Handle) -> Status {
    let context = CONTEXTS.get(handle.wrapping_sub(1));
    if handle != 0 && !context.is_some_and(|context| exists(context.device)) {
        return INVALID_VALUE;
    }
    CURRENT.set(context);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetDevice(device: Out<u32>) -> Status {
    answer(device, current().device)
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetLimit(value: Out<u64>, limit: c_int) -> Status {
    match limit {
        LIMIT_STACK => answer(value, current().stack_bytes.load(Relaxed).into()),
        LIMIT_HEAP => answer(value, current().heap.limit()),
        _ => INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetLimit(limit: c_int, value: u64) -> Status {
    match limit {
        LIMIT_STACK if value > Entry::MAX_STACK_BYTES.into() => stop(format!(
            "a stack of {value} bytes is too large; CUDA allows {}",
            Entry::MAX_STACK_BYTES
        )),
        LIMIT_STACK => current().stack_bytes.store(value as u32, Relaxed),
        LIMIT_HEAP => current().heap.set_limit(value),
        _ => return INVALID_VALUE,
    }
    SUCCESS
}
