//! What the team's threads post for each other, besides the queues: how many tasks are unfinished,
//! which warp is making them, and the graphs.

use super::cells::{Atomic, Link};
use super::lock::Guard;
use super::options;
use super::records::Graph;
use crate::arch::{self, Gpu, Hardware, atomic, shared};
use crate::openmp::state::team;
use crate::openmp::sync::counted;

shared! {
    static UNFINISHED_TASKS: Atomic<u32>;
    static SPARED_WARP: u32;
    static TASKS_MADE: u32;
    static TASK_GRAPHS: Link<Graph>;
}

/// Returns the count of the tasks that the team's next barrier waits for.
pub fn unfinished() -> &'static Atomic<u32> {
    // SAFETY: all callers but `start` come after it.
    unsafe { &*UNFINISHED_TASKS.as_ptr() }
}

/// Returns the head of the list of graphs.
pub fn graphs(_: Guard) -> &'static Link<Graph> {
    // SAFETY: all callers but `start` come after it.
    unsafe { &*TASK_GRAPHS.as_ptr() }
}

pub fn start(guard: Guard) {
    graphs(guard).set(None);
    unfinished().start_at(0);
    // SAFETY: no other thread has them yet.
    unsafe {
        SPARED_WARP.set(u32::MAX);
        TASKS_MADE.set(0);
    }
}

/// Says that the caller has made a task.
///
/// What its warp's idle lanes run would take turns with the making. So until the whole team waits,
/// they leave tasks to other warps, but for a short while in every 64.
#[inline(always)]
pub fn note_maker() {
    if !Hardware::LOCKSTEP && team::size() > arch::warp_size() {
        // SAFETY: after `start`, every access is atomic.
        unsafe {
            let is_spared = atomic::block::add(TASKS_MADE.as_ptr(), 1) % 64 < 58;
            let warp = if is_spared { arch::warp() } else { u32::MAX };
            atomic::block::store(SPARED_WARP.as_ptr(), warp);
        }
    }
}

/// Returns true if the caller is to leave tasks to other warps: see `note_maker`.
pub fn is_spared() -> bool {
    // SAFETY: as in `note_maker`.
    let spared = || unsafe { atomic::block::load(SPARED_WARP.as_ptr()) };
    !Hardware::LOCKSTEP && spared() == arch::warp() && !counted::has_everyone()
}

/// Returns true if no task may go to another thread.
pub fn is_alone() -> bool {
    !team::binds() || team::size() == 1 || options::runs_at_once()
}
