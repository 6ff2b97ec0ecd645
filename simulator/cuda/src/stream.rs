//! Streams and events. Queued work runs only while the host waits for it or asks about it.

use std::ffi::c_uint;
use std::sync::{Arc, OnceLock};

use lanework_machine::{Command, Fault, Machine, Memory, Stream};

use crate::{DEVICE, Handle, NOT_READY, Out, SUCCESS, Status, Table, answer};

/// The device's clock when the work before each event's latest record was done.
static EVENTS: Table<Arc<OnceLock<u64>>> = Table::new("CUDA event");

/// A stream's number, which is zero for the default stream.
pub type StreamHandle = u64;

fn submit(stream: StreamHandle, command: Command) -> Status {
    DEVICE.lock().submit(Stream(stream), command);
    SUCCESS
}

pub fn submit_work(
    stream: StreamHandle,
    work: impl FnOnce(&mut Memory) -> Result<(), Fault> + Send + 'static,
) -> Status {
    submit(stream, Command::Work(Box::new(work)))
}

fn query(done: impl Fn(&Machine) -> bool) -> Status {
    if !done(&DEVICE.lock()) {
        DEVICE.advance();
    }
    if done(&DEVICE.lock()) {
        SUCCESS
    } else {
        NOT_READY
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: Out<StreamHandle>, _flags: c_uint) -> Status {
    answer(stream, DEVICE.lock().create_stream().0)
}

/// Its work goes on, and an idle stream holds nothing.
#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(_stream: StreamHandle) -> Status {
    SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn cuStreamSynchronize(stream: StreamHandle) -> Status {
    DEVICE.wait(|machine| machine.is_idle(Stream(stream)));
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamQuery(stream: StreamHandle) -> Status {
    query(|machine| machine.is_idle(Stream(stream)))
}

#[unsafe(no_mangle)]
extern "C" fn cuLaunchHostFunc(
    stream: StreamHandle,
    function: extern "C" fn(usize),
    data: usize,
) -> Status {
    submit(stream, Command::Callback(Box::new(move || function(data))))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamAddCallback(
    stream: StreamHandle,
    function: extern "C" fn(StreamHandle, Status, usize),
    data: usize,
    _flags: c_uint,
) -> Status {
    submit(
        stream,
        Command::Callback(Box::new(move || function(stream, SUCCESS, data))),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<Handle>, _flags: c_uint) -> Status {
    let now = DEVICE.lock().clock();
    answer(event, EVENTS.insert(Arc::new(now.into())))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy(event: Handle) -> Status {
    EVENTS.remove(event);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: Handle, stream: StreamHandle) -> Status {
    let done = Arc::new(OnceLock::new());
    EVENTS.replace(event, done.clone());
    submit(stream, Command::Stamp(done))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: StreamHandle, event: Handle, _flags: c_uint) -> Status {
    let done = EVENTS.get(event);
    submit(
        stream,
        Command::WaitUntil(Box::new(move || done.get().is_some())),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: Handle) -> Status {
    let done = EVENTS.get(event);
    query(|_| done.get().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: Handle) -> Status {
    let done = EVENTS.get(event);
    DEVICE.wait(|_| done.get().is_some());
    SUCCESS
}

/// A warp instruction counts as a nanosecond, which says nothing of the time on a GPU.
#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
    match [start, end].map(|event| EVENTS.get(event).get().copied()) {
        [Some(start), Some(end)] => {
            answer(milliseconds, end.wrapping_sub(start) as i64 as f32 / 1e6)
        }
        _ => NOT_READY,
    }
}
