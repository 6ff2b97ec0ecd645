//! Implicit tasks get memory only when they first need it. The team's first also starts the
//! scheduler, so whoever has a task knows that it has started.

use super::lock::Guard;
use super::records::{Group, Task, make_current, may_make_tasks};
use super::{board, pool, queue, wait};
use crate::common::console;
use crate::openmp::state::{self, team};

/// Returns the caller's task, with memory for it if it had none.
pub fn own_task() -> &'static Task {
    Task::current().unwrap_or_else(start)
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn start() -> &'static Task {
    if !may_make_tasks() {
        console::fail(c"the compiler has marked this kernel as one that makes no tasks");
    }
    // SAFETY: the scheduler starts the pool.
    let task = unsafe { pool::make_after::<Task>(start_scheduler) };
    task.pending.start_at(1);
    // With no team, the task must count its descendants itself.
    if !team::binds() {
        task.open_group.set(Some(Group::new(task)));
    }
    make_current(Some(task));
    task
}

/// Does nothing if it has started.
fn start_scheduler(guard: Guard) {
    if state::task::scheduler().is_none() {
        // SAFETY: whoever starts it also sets the scheduler, in the same turn.
        unsafe { pool::start(guard) };
        queue::start(guard);
        board::start(guard);
        state::task::set_scheduler(wait::on_event);
    }
}
