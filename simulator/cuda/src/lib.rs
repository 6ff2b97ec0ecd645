//! The part of the CUDA driver API that libomptarget uses, on top of the simulator.
//!
//! Each exported function has the contract that `cuda.h` gives it. A mistake that CUDA would
//! answer with an error code stops the program instead, unless callers probe with it, because a
//! code cannot say what was wrong.

#![allow(non_snake_case, reason = "the names are CUDA's")]

mod context;
mod device;
mod memory;
mod module;
mod stream;
mod unimplemented;

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use lanework_debugger::session;
use lanework_machine::{Device, stop};
use parking_lot::Mutex;

static DEVICE: LazyLock<&Device> = LazyLock::new(|| Device::from_environment(session()));

type Status = c_int;
const SUCCESS: Status = 0;
const INVALID_VALUE: Status = 1;
const OUT_OF_MEMORY: Status = 2;
const INVALID_DEVICE: Status = 101;
const NOT_FOUND: Status = 500;
const NOT_READY: Status = 600;

/// Where a function leaves a result. Null means that the caller does not want it.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn answer<T>(out: Out<T>, value: T) -> Status {
    if let Some(out) = out {
        out.write(value);
    }
    SUCCESS
}

/// What the host holds in place of a pointer to one of our objects.
type Handle = usize;

/// The live objects of one kind. Handles are never reused, so a stale one is caught.
struct Table<T> {
    kind: &'static str,
    entries: LazyLock<Mutex<(Handle, BTreeMap<Handle, T>)>>,
}

impl<T: Clone> Table<T> {
    const fn new(kind: &'static str) -> Self {
        Self {
            kind,
            entries: LazyLock::new(Mutex::default),
        }
    }

    fn insert(&self, value: T) -> Handle {
        let (last, entries) = &mut *self.entries.lock();
        *last += 1;
        entries.insert(*last, value);
        *last
    }

    fn get(&self, handle: Handle) -> T {
        self.expect(self.entries.lock().1.get(&handle).cloned())
    }

    /// In the order in which they were made.
    fn all(&self) -> Vec<T> {
        self.entries.lock().1.values().cloned().collect()
    }

    fn replace(&self, handle: Handle, value: T) {
        self.expect(self.entries.lock().1.insert(handle, value));
    }

    fn remove(&self, handle: Handle) -> T {
        self.expect(self.entries.lock().1.remove(&handle))
    }

    fn expect(&self, found: Option<T>) -> T {
        found.unwrap_or_else(|| stop(format!("the host used a {} that does not exist", self.kind)))
    }
}
