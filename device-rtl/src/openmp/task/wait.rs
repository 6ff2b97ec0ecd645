//! Where threads wait for tasks, and run some meanwhile.

use super::cells::{Atomic, chain};
use super::lock::{self, Guard};
use super::records::{Flags, Graph, Group, Queue, Task, make_current};
use super::{board, depend, pool, queue, run};
use crate::arch::{Gpu, Hardware, atomic};
use crate::common::{console, peers};
use crate::openmp::state::task::Event;
use crate::openmp::state::team;
use crate::openmp::sync::counted;

/// Runs one task if there `may_be_one` and `take` finds it.
#[inline(always)]
fn help(may_be_one: impl Fn() -> bool, take: impl Fn(Guard) -> Option<&'static Task>) {
    let mut found = None;
    if may_be_one() {
        lock::if_wanted(&may_be_one, |guard| found = take(guard));
    }
    match found {
        // SAFETY: a queue holds only ready tasks, and hands each out once.
        Some(task) => unsafe { run::run(task) },
        None => Hardware::rest(),
    }
}

/// Runs the children of `task`, which is the caller's, until `counter` has fallen to `floor`. If
/// the task began `group`, it also runs those in it whose parents have ended.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn until(
    task: &'static Task,
    group: Option<&'static Group>,
    counter: &Atomic<u32>,
    floor: u32,
) {
    let is_own = |&group: &&Group| !task.group.get().is_some_and(|g| core::ptr::eq(g, group));
    let (children, orphans) = (&task.ready, group.filter(is_own).map(|group| &group.ready));
    // SAFETY: in lockstep these lanes go round together, and otherwise they never vote.
    let peers = unsafe { peers::gather() };
    loop {
        let is_waiting = counter.get() != floor;
        // The vote keeps the compiler from holding back a lane with a task until the rest have one.
        if !is_waiting && !Hardware::LOCKSTEP || Hardware::LOCKSTEP && !peers.any(is_waiting) {
            break;
        }
        help(
            || is_waiting && (children.is_filled() || orphans.is_some_and(Queue::is_filled)),
            |guard| children.take(guard).or_else(|| orphans?.take(guard)),
        );
    }
    // Pairs with the release before each decrement.
    atomic::block::acquire();
}

impl Graph {
    /// Waits for the tasks so far, and their descendants.
    pub(super) fn drain(&'static self) {
        until(&self.root, Some(&self.group), &self.group.pending, 0);
        self.group.is_cancelled.start_at(0);
    }

    /// Ends the stage that is being recorded, once its tasks are complete.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub(super) fn end_stage(&'static self) {
        self.drain();
        let stage = chain(self.stage.take(), |node| &node.next);
        for node in stage {
            let blockers = node.task.get().map(|task| &task.blockers);
            blockers.inspect(|blockers| blockers.start_at(node.predecessors.get()));
        }
        self.root.table.get().inspect(|table| table.forget());
    }
}

/// Forgets the dependences among the children of the caller's `task`, if they are all complete.
pub fn tidy(task: &Task) {
    if task.table.get().is_some() && task.pending.get() == 1 {
        atomic::block::acquire();
        // SAFETY: only the task itself is pending.
        unsafe { depend::clear(task) };
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn for_children() {
    let Some(task) = Task::current() else { return };
    if let Some(graph) = task.graph.get() {
        return graph.end_stage();
    }
    until(task, task.open_group.get(), &task.pending, 1);
    // SAFETY: only the task itself is pending, and it is the caller's.
    unsafe { depend::clear(task) };
}

/// Runs one child of the caller's task, if one is ready.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn yield_once() {
    if let Some(task) = Task::current() {
        help(|| task.ready.is_filled(), |guard| task.ready.take(guard));
    }
}

/// Waits for the descendants of the caller's implicit task. A team's barrier has already done so.
fn settle(task: &'static Task) {
    if task.has(Flags::EXPLICIT) || task.graph.get().is_some() {
        console::fail(c"a barrier is inside a task or a task graph");
    }
    if !team::binds() {
        for group in chain(task.open_group.get(), |group| &group.outer) {
            until(task, Some(group), &group.pending, 0);
        }
    }
    tidy(task);
}

pub fn on_event(event: Event) -> bool {
    match (event, Task::current()) {
        (Event::Idle(_), _) if board::is_spared() => {
            Hardware::rest();
            return true;
        }
        (Event::Idle(phase), _) => {
            // Tasks of the next phase may need what a thread does after this barrier.
            help(
                || queue::has_any() && counted::is_in(phase),
                queue::take_any,
            );
            return board::unfinished().get() != 0;
        }
        (Event::Barrier, Some(task)) => settle(task),
        (Event::RegionEnd, Some(task)) => {
            settle(task);
            make_current(None);
            // SAFETY: the implicit task has ended, and so have its descendants.
            unsafe {
                task.open_group.get().inspect(|group| group.free());
                task.free();
            }
        }
        // SAFETY: that is what the event says.
        (Event::KernelEnd, _) => unsafe { pool::finish() },
        (_, None) => {}
    }
    false
}
