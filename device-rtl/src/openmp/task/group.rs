//! Taskgroups, and their cancellation.

use super::implicit::own_task;
use super::records::{Group, Task};
use super::{reduction, wait};

/// In a graph, both ends of a group end a stage, and the graph's own group serves between them.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn begin() {
    let task = own_task();
    match task.graph.get() {
        Some(graph) => graph.end_stage(),
        None => task.open_group.set(Some(Group::new(task))),
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn end() {
    let task = own_task();
    if let Some(graph) = task.graph.get() {
        return graph.end_stage();
    }
    if let Some(group) = task.open_group.get() {
        in_state!(WaitTaskgroup);
        wait::until(task, Some(group), &group.pending, 0);
        // SAFETY: its tasks are complete, and it is freed below.
        unsafe { reduction::finish(group) };
        task.open_group.set(group.outer.get());
        // SAFETY: `begin` made it, its tasks are complete, and it is open no longer.
        unsafe { group.free() };
        wait::tidy(task);
    }
}

/// Cancels the innermost group that the caller's task is in.
pub fn cancel() {
    if let Some(group) = Task::current().and_then(|task| task.group.get()) {
        group.is_cancelled.swap(1);
    }
}
