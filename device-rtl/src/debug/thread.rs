//! Where a thread is, and what it waits for.

use super::block;
use crate::abi::Ident;
use crate::abi::debug::{State, Task, Thread};
use crate::arch::facts;
use crate::arch::{Gpu, Hardware};
use crate::openmp::state::controls::Settings;

/// # Safety
/// The kernel has set up its state.
pub(super) unsafe fn own() -> *mut Thread {
    // SAFETY: the caller's promise.
    unsafe { block::thread(Hardware::thread()) }
}

/// As `own`, for what bare kernels and constructors can call too.
pub(super) fn own_if_any() -> Option<*mut Thread> {
    // SAFETY: that is what the test says.
    facts::has_state().then(|| unsafe { own() })
}

/// Notes that the caller has come to this text of a location.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn at_text(location: u64) {
    if let Some(thread) = own_if_any() {
        // SAFETY: only its thread writes a record.
        unsafe { (*thread).location = location };
    }
}

/// # Safety
/// `location` is null or the compiler's.
pub unsafe fn at(location: *const Ident) {
    // SAFETY: the caller's promise.
    at_text(unsafe { Ident::text(location) });
}

/// Returns the caller's task, of which only the caller writes the record.
///
/// # Safety
/// The kernel has set up its state, and the caller is not idle.
pub(super) unsafe fn task() -> *mut Task {
    // SAFETY: the caller's promise.
    unsafe { (*own()).task as *mut Task }
}

/// Has the caller work on `task`, or be idle if that is null.
///
/// # Safety
/// As for `own`. The task is ready to be read.
pub(super) unsafe fn switch_to(task: *const Task) {
    // SAFETY: the caller's promise.
    unsafe {
        let state = match task.as_ref() {
            None => State::Idle,
            Some(task) if task.level == 0 => State::WorkSerial,
            Some(_) => State::WorkParallel,
        };
        let thread = own();
        (&raw mut (*thread).task).write_volatile(task.addr() as u64);
        ((*thread).state, (*thread).wait_id) = (state as u32, 0);
    }
}

/// # Safety
/// As for `task`.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn note_settings(settings: Settings) {
    // SAFETY: the caller's promise.
    unsafe { (*task()).settings = settings.0 }
}

/// Puts back the thread's state when it is dropped.
pub struct Previous {
    state: u32,
    wait_id: u64,
    location: u64,
}

/// Gives the caller a `state` for a while. Without an `id`, the location stands for what it awaits.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn enter(state: State, id: Option<usize>) -> Previous {
    let mut spare = Thread::default();
    // SAFETY: only its thread writes a record.
    let thread = unsafe { &mut *own_if_any().unwrap_or(&raw mut spare) };
    let previous = Previous {
        state: thread.state,
        wait_id: thread.wait_id,
        location: thread.location,
    };
    thread.wait_id = id.map_or(thread.location, |id| id as u64);
    thread.state = state as u32;
    previous
}

impl Drop for Previous {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: only its thread writes a record.
        if let Some(thread) = own_if_any().map(|thread| unsafe { &mut *thread }) {
            (thread.state, thread.wait_id) = (self.state, self.wait_id);
            thread.location = self.location;
        }
    }
}
