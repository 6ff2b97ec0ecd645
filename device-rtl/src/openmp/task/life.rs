//! The start of a task's life: it is created, and then submitted or run in place.

use super::implicit::own_task;
use super::lock::locked;
use super::pool::{self, Granule};
use super::records::{Flags, Table, Task};
use super::{board, options, queue, run, wait};
use crate::abi::task::{Clauses, Dependence, Descriptor, TaskFn};
use crate::arch::{Gpu, Hardware};
use crate::common::console;
use crate::openmp::state::{settings, team};

/// Returns a child of the caller's task, with `own` bytes from its descriptor and `shareds` more.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn create(clauses: Clauses, own: usize, shareds: usize, body: Option<TaskFn>) -> &'static Task {
    let (parent, own) = (own_task(), own.next_multiple_of(8));
    let bytes = (own + shareds).next_multiple_of(size_of::<Granule>());
    let task = pool::make::<Task>(parent, bytes);
    task.bytes.set(bytes as u32);
    task.flags
        .set(Flags::EXPLICIT | (parent.flags.get() & Flags::FINAL));
    if clauses.contains(Clauses::FINAL) {
        task.set(Flags::FINAL, true);
    }
    task.set(Flags::DESTRUCTORS, clauses.contains(Clauses::DESTRUCTORS));
    task.set(Flags::IN_TEAM, team::binds());
    task.parent.set(Some(parent));
    task.group.set(parent.open_group.get());
    task.open_group.set(parent.open_group.get());
    task.settings.set(settings::get());
    checked!(task.record.note_origin());
    for counter in [&task.blockers, &task.pending, &task.holds] {
        counter.start_at(1);
    }
    let descriptor = task.descriptor();
    // SAFETY: the memory is the caller's.
    unsafe {
        ((*descriptor).shareds, (*descriptor).body) = (descriptor.byte_add(own).cast(), body)
    };
    task
}

/// Makes all who must wait for `task` count it.
#[inline(always)]
fn count(task: &'static Task, parent: &Task) {
    task.group.get().inspect(|group| _ = group.pending.add(1));
    parent.pending.add(1);
    pool::count_tasks(1);
    if task.has(Flags::IN_TEAM) {
        board::unfinished().add(1);
    }
}

/// As `count`, for a task that may be part of a graph.
fn announce(task: &'static Task, parent: &Task) {
    match parent.graph.get() {
        Some(graph) => graph.record(task),
        None => count(task, parent),
    }
}

/// Has `task` run, now or later, once its `dependences` allow. With `is_undeferred` it is now.
///
/// # Safety
/// `create` returned the task to the caller, who does not use it again. Or else it is the
/// running task, which asks for its next part.
#[inline(always)]
pub unsafe fn submit(task: &'static Task, dependences: &[Dependence], is_undeferred: bool) {
    // SAFETY: the caller's promise. Only one of the two takes the task.
    unsafe {
        if is_undeferred || !dependences.is_empty() || !try_defer(task) {
            submit_any(task, dependences, is_undeferred);
        }
    }
}

/// Queues a task that nothing sets apart. It calls no function, and so saves no registers.
///
/// # Safety
/// As for `submit`, if the result is true.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn try_defer(task: &'static Task) -> bool {
    let Some(parent) = task.parent.get() else {
        return false;
    };
    let is_plain = task.has(Flags::IN_TEAM)
        & !task.has(Flags::RUNNING | Flags::FINAL)
        & parent.graph.get().is_none()
        & (team::size() > 1)
        & !options::runs_at_once()
        & !pool::is_full()
        & !task.needs_stack();
    if is_plain {
        count(task, parent);
        board::note_maker();
        locked(|guard| parent.ready.append(guard, task));
    }
    is_plain
}

/// # Safety
/// As for `submit`.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn submit_any(task: &'static Task, dependences: &[Dependence], is_undeferred: bool) {
    // An untied task submits itself between its parts. They all run on one thread.
    if task.has(Flags::RUNNING) {
        return task.set(Flags::AGAIN, true);
    }
    let parent = own_task();
    let (graph, is_undeferred) = (
        parent.graph.get(),
        is_undeferred || parent.has(Flags::FINAL),
    );
    // An event may be fulfilled only after this call, so no dependence on one can be waited for.
    let may_wait = !parent.has(Flags::HAS_DETACHED_CHILD);
    let is_full = graph.is_none() && pool::is_full();
    if is_full && may_wait && parent.table.get().is_some() {
        wait::for_children();
    }
    let needs_stack = task.needs_stack();
    if let Some(graph) = graph {
        graph.prepare(dependences, needs_stack, is_undeferred);
    }
    announce(task, parent);
    let is_bound = needs_stack || board::is_alone();
    if is_bound {
        task.thread
            .set(u32::from(!may_wait) * (Hardware::thread() + 1));
    }
    let edges = match dependences {
        [] => 0,
        _ => Table::of(parent).add(task, dependences),
    };
    if let Some(graph) = graph {
        graph.set_predecessors(task, edges);
    }

    let is_blocked = || edges != 0 && task.blockers.get() != 1;
    if !is_undeferred && (!(is_bound || is_full) || !may_wait && is_blocked()) {
        if edges == 0 || task.blockers.count_down() {
            locked(|guard| queue::push(guard, task));
        }
        return;
    }
    if edges != 0 {
        in_state!(WaitTaskwait);
        wait::until(parent, parent.open_group.get(), &task.blockers, 1);
    }
    // SAFETY: its predecessors are complete, and its last blocker keeps it out of the queues.
    unsafe { run::run(task) };
    if let Some(graph) = graph.filter(|_| is_undeferred) {
        graph.end_stage();
    }
}

/// Waits as an empty task with these `dependences` would, or with `nowait` submits that task.
pub fn wait_for_dependences(dependences: &[Dependence], nowait: bool) {
    let empty = create(Clauses::empty(), size_of::<Descriptor>(), 0, None);
    // SAFETY: it has just been created.
    unsafe { submit(empty, dependences, !nowait) };
    wait::tidy(own_task());
}

/// Starts a task whose body the compiler calls itself. Its dependences have been waited for.
///
/// # Safety
/// `create` returned the task to the caller, who has not submitted it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn begin_undeferred(task: &'static Task) {
    let parent = own_task();
    if let Some(graph) = parent.graph.get() {
        graph.prepare(&[], task.needs_stack(), true);
    }
    announce(task, parent);
    if let Some(graph) = parent.graph.get() {
        graph.set_predecessors(task, 0);
    }
    run::enter(task);
}

/// # Safety
/// `begin_undeferred` has made `task` the caller's, who does not use it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn end_undeferred(task: &'static Task) {
    let parent = task.parent.get();
    // SAFETY: the caller's promise.
    unsafe { run::leave(task, parent) };
    if let Some(graph) = parent.and_then(|parent| parent.graph.get()) {
        graph.end_stage();
    }
}

/// Keeps `task` from being complete until `fulfill` has been called for it.
pub fn detach(task: &Task) {
    if own_task().graph.get().is_some() {
        console::fail(c"a task in a task graph has a detach clause, which cannot be replayed");
    }
    task.set(Flags::DETACHED, true);
    task.block.set(Hardware::block());
    task.endings.start_at(2);
    own_task().set(Flags::HAS_DETACHED_CHILD, true);
}
