//! Streams and events. Queued work runs only while the host waits for it or asks about it.

use std::ffi::c_uint;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lanework_machine::{Command, Fault, Machine, Memory, Stream};

use crate::{DEVICE, Handle, NOT_READY, Out, SUCCESS, Status, Table, answer};

/// Whether the work before each event's latest record is done. The device's lock orders it.
static EVENTS: Table<Arc<AtomicBool>> = Table::new("CUDA event");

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
    answer(event, EVENTS.insert(Arc::new(true.into())))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy(event: Handle) -> Status {
    EVENTS.remove(event);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: Handle, stream: StreamHandle) -> Status {
    let done = Arc::new(AtomicBool::new(false));
    EVENTS.replace(event, done.clone());
    submit_work(stream, move |_| {
        done.store(true, Relaxed);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: StreamHandle, event: Handle, _flags: c_uint) -> Status {
    let done = EVENTS.get(event);
    submit(
        stream,
        Command::WaitUntil(Box::new(move || done.load(Relaxed))),
    )
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: Handle) -> Status {
    let done = EVENTS.get(event);
    query(|_| done.load(Relaxed))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: Handle) -> Status {
    let done = EVENTS.get(event);
    DEVICE.wait(|_| done.load(Relaxed));
    SUCCESS
}
