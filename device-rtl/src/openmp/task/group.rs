//! Taskgroups, and their cancellation.

use super::cells::{Atomic, Link, chain};
use super::queue::Queue;
use super::reduction::{self, Reduction};
use super::{Task, pool, wait};
use crate::arch::uses;
use crate::openmp::state::team;
use crate::openmp::sync::counted;

pub struct Group {
    /// The tasks in it whose parents have ended.
    pub(super) ready: Queue,
    /// The tasks that are not complete, but for those in groups within it.
    pub(super) pending: Atomic<u32>,
    pub(super) is_cancelled: Atomic<u32>,
    /// Constant while it has tasks, as is the next.
    pub(super) outer: Link<Group>,
    pub(super) reductions: Link<Reduction>,
}

impl Group {
    pub(super) fn new(outer: Option<&'static Self>) -> &'static Self {
        let group = pool::make::<Self>(0);
        group.outer.set(outer);
        group
    }

    pub(super) fn free(&self) {
        pool::unmake(self, 0);
    }
}

/// In a graph, both ends of a group end a stage, and the graph's own group serves between them.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn begin() {
    let task = Task::own();
    match task.graph.get() {
        Some(graph) => graph.end_stage(),
        None => task.open_group.set(Some(Group::new(task.open_group.get()))),
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn end() {
    let task = Task::own();
    if let Some(graph) = task.graph.get() {
        return graph.end_stage();
    }
    if let Some(group) = task.open_group.get() {
        in_state!(WaitTaskgroup);
        wait::until(task, Some(group), &group.pending, 0);
        reduction::finish(group);
        task.open_group.set(group.outer.get());
        group.free();
        wait::tidy(task);
    }
}

/// Cancels the innermost group that the caller's task is in.
pub fn cancel() {
    if let Some(group) = Task::current().and_then(|task| task.group.get()) {
        group.is_cancelled.swap(1);
    }
}

/// Returns true if a cancellation lets `task` be left undone.
#[inline(always)]
pub fn discards(task: &Task) -> bool {
    let mut groups = chain(task.group.get(), |group| &group.outer);
    uses::cancellation()
        && (groups.any(|group| group.is_cancelled.get() != 0)
            || team::binds() && counted::is_cancelled(counted::Flags::REGION_CANCELLED))
}
