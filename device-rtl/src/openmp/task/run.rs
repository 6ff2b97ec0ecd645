//! Running a task that is ready, and completing it.

use core::ptr;

use super::cells::chain;
use super::lock::locked;
use super::records::{Flags, Node, Task, make_current};
use super::{board, depend, pool, queue};
use crate::abi::facts::Facts;
use crate::abi::task::Descriptor;
use crate::arch::facts;
use crate::arch::{Gpu, Hardware, atomic};
use crate::common::console;
use crate::openmp::state::{self, settings, team};
use crate::openmp::sync::counted;

/// Returns true if a cancellation lets `task` be left undone.
#[inline(always)]
pub fn discards(task: &Task) -> bool {
    let mut groups = chain(task.group.get(), |group| &group.outer);
    facts::has(Facts::CANCELLATION)
        && (groups.any(|group| group.is_cancelled.get() != 0)
            || team::binds() && counted::is_cancelled(counted::Flags::REGION_CANCELLED))
}

impl Node {
    /// Makes the node's task, which is about to be replayed, as it was when it was recorded.
    #[inline(always)]
    fn restore(&self, task: &Task) {
        let kept = ptr::slice_from_raw_parts(pool::after(self), task.memory().len());
        // SAFETY: `Graph::record` made the copy, and no other thread has the task.
        unsafe { pool::copy(kept, task.descriptor().cast()) };
        task.set(Flags::REPLAYED, true);
        task.settings.set(self.settings.get());
        task.pending.start_at(1);
        // SAFETY: as above, and its children are complete.
        unsafe { task.ready.reopen() };
        task.blockers.start_at(self.predecessors.get());
    }
}

/// Makes `task` the caller's. It keeps the settings that it replaces, for `leave`.
#[inline(always)]
pub(super) fn enter(task: &'static Task) -> Option<&'static Task> {
    task.set(Flags::RUNNING, true);
    settings::switch(task.settings.replace(settings::get()));
    state::task::set_depth(state::task::depth() + 1);
    checked!({
        let root = task.node.get().and(task.parent.get());
        // SAFETY: the descriptor is the caller's.
        let entry = unsafe { (*task.descriptor()).body }.map_or(0, |body| body as usize);
        let root = root.map(|root| &root.record);
        task.record.begin(root, entry, task.has(Flags::FINAL));
    });
    make_current(Some(task))
}

/// Calls the body of the caller's task, unless that is cancelled.
#[inline(always)]
fn call(task: &Task) {
    task.set(Flags::AGAIN, false);
    // SAFETY: the compiler made the body for this descriptor.
    unsafe {
        let Descriptor { body, part, .. } = *task.descriptor();
        if let Some(body) = body.filter(|_| part != 0 || !discards(task)) {
            body(Hardware::thread(), task.descriptor());
        }
    }
}

pub fn destroy_privates(task: &Task) {
    // SAFETY: with that flag, the compiler has put the function there.
    unsafe {
        if let Some(destroy) = (*task.descriptor()).destructors
            && task.has(Flags::DESTRUCTORS)
        {
            destroy(Hardware::thread(), task.descriptor());
        }
    }
}

/// Runs what is left of the caller's task, and goes back to `outer`. Returns a task to run next.
///
/// # Safety
/// `enter` has made `task` the caller's, who does not use it again.
#[inline(always)]
pub(super) unsafe fn leave(
    task: &'static Task,
    outer: Option<&'static Task>,
) -> Option<&'static Task> {
    while task.has(Flags::AGAIN) {
        call(task);
    }
    destroy_privates(task);
    checked!(task.record.end());
    make_current(outer);
    state::task::set_depth(state::task::depth() - 1);
    settings::switch(task.settings.get());
    // The end of a group must find the children that nobody else waits for.
    if let Some(group) = task.group.get().filter(|_| task.pending.get() != 1) {
        locked(|guard| task.ready.bequeath(guard, &group.ready));
    }
    if task.has(Flags::DETACHED) && !task.endings.count_down() {
        return None;
    }
    // SAFETY: the body has ended, and so has the wait for any event.
    unsafe { complete(task) }
}

/// Runs a task that is ready, and any that its end hands on.
///
/// # Safety
/// No other thread has the task, and the caller does not use it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn run(first: &'static Task) {
    // The caller may be waiting, and then goes back to that.
    in_state!(WorkParallel);
    let mut next = Some(first);
    while let Some(task) = next {
        if let Some(node) = task.node.get().filter(|_| task.has(Flags::RUNNING)) {
            node.restore(task);
        }
        let outer = enter(task);
        task.set(Flags::AGAIN, true);
        // SAFETY: it has just been entered. A successor that is handed on is in no queue.
        next = unsafe { leave(task, outer) };
    }
}

/// # Safety
/// The task is detached, and this is the one call for it. The caller does not use it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn fulfill(task: &'static Task) {
    if task.block.get() != Hardware::block() {
        console::fail(c"omp_fulfill_event is called outside the team that made the task");
    }
    if task.endings.count_down() {
        // SAFETY: the body has ended, and this was the event.
        unsafe { complete(task) };
    }
}

/// Releases all that waits for `task`. In a replay, returns a successor for the caller to run.
///
/// # Safety
/// The task has ended, and this is the one call for that run of it. It may be freed.
#[inline(always)]
unsafe fn complete(task: &'static Task) -> Option<&'static Task> {
    let (flags, group, parent) = (task.flags.get(), task.group.get(), task.parent.get());
    let (is_node, is_replayed) = (task.node.get().is_some(), flags.contains(Flags::REPLAYED));
    let successors = match is_replayed {
        true => task.successors.get(),
        false => depend::close(task),
    };
    let mut kept = None;
    for successor in depend::tasks_of(successors) {
        if !successor.blockers.count_down() {
            continue;
        }
        if is_replayed && kept.is_none() && successor.priority() == 0 {
            kept = Some(successor);
        } else {
            locked(|guard| queue::push(guard, successor));
        }
    }
    // Each of these may let a waiting thread free what the earlier ones touch.
    // SAFETY: a task counts in its own `pending` and, unless it is a node, in its parent's.
    unsafe {
        end_pending(task);
        if let Some(parent) = parent.filter(|_| !is_node) {
            end_pending(parent);
        }
    }
    // Pairs with the acquires in `wait`.
    atomic::block::release();
    if let Some(group) = group {
        group.pending.add(-1);
    }
    if !is_node && flags.contains(Flags::IN_TEAM) {
        board::unfinished().add(-1);
    }
    kept
}

/// # Safety
/// The caller has one of the counts in `pending`, and does not use the task again.
#[inline(always)]
unsafe fn end_pending(task: &'static Task) {
    if task.pending.count_down() {
        // SAFETY: it and its children are complete, which ends the hold that it has on itself.
        unsafe {
            depend::clear(task);
            if task.node.get().is_none() {
                task.let_go();
            }
        }
    }
}
