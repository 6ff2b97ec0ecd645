//! A task's life: it is created, submitted, run, completed and freed.

use super::depend::{self, Table};
use super::lock::locked;
use super::pool::{self, Granule};
use super::{Flags, Task, group, make_current, options, queue, wait};
use crate::abi::task::{Clauses, Dependence, Descriptor, TaskFn};
use crate::arch::{Gpu, Hardware, atomic};
use crate::common::console;
use crate::openmp::state::{self, settings, team};

/// Returns a child of the caller's task, with `own` bytes from its descriptor and `shareds` more.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn create(clauses: Clauses, own: usize, shareds: usize, body: Option<TaskFn>) -> &'static Task {
    let (parent, own) = (Task::own(), own.next_multiple_of(8));
    let bytes = (own + shareds).next_multiple_of(size_of::<Granule>());
    let task = pool::make::<Task>(bytes);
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
        wait::unfinished().add(1);
    }
}

/// As `count`, for a task that may be part of a graph.
fn announce(task: &'static Task, parent: &Task) {
    match parent.graph.get() {
        Some(graph) => graph.record(task),
        None => count(task, parent),
    }
}

/// Returns true if no task may go to another thread.
pub fn is_alone() -> bool {
    !team::binds() || team::size() == 1 || options::runs_at_once()
}

/// Has `task` run, now or later, once its `dependences` allow. With `is_undeferred` it is now.
#[inline(always)]
pub fn submit(task: &'static Task, dependences: &[Dependence], is_undeferred: bool) {
    if is_undeferred || !dependences.is_empty() || !try_defer(task) {
        submit_any(task, dependences, is_undeferred);
    }
}

/// Queues a task that nothing sets apart. It calls no function, and so saves no registers.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn try_defer(task: &'static Task) -> bool {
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
        wait::note_maker();
        locked(|| parent.ready.append(task));
    }
    is_plain
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn submit_any(task: &'static Task, dependences: &[Dependence], is_undeferred: bool) {
    // An untied task submits itself between its parts. They all run on one thread.
    if task.has(Flags::RUNNING) {
        return task.set(Flags::AGAIN, true);
    }
    let parent = Task::own();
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
    let is_bound = needs_stack || is_alone();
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
            locked(|| queue::push(task));
        }
        return;
    }
    if edges != 0 {
        in_state!(WaitTaskwait);
        wait::until(parent, parent.open_group.get(), &task.blockers, 1);
    }
    run(task);
    if let Some(graph) = graph.filter(|_| is_undeferred) {
        graph.end_stage();
    }
}

/// Makes `task` the caller's. It keeps the settings that it replaces, for `leave`.
#[inline(always)]
fn enter(task: &'static Task) -> Option<&'static Task> {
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
        if let Some(body) = body.filter(|_| part != 0 || !group::discards(task)) {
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
#[inline(always)]
fn leave(task: &'static Task, outer: Option<&'static Task>) -> Option<&'static Task> {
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
        locked(|| task.ready.bequeath(&group.ready));
    }
    if task.has(Flags::DETACHED) && !task.endings.count_down() {
        return None;
    }
    complete(task)
}

/// Runs a task that is ready, and any that its end hands on.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn run(first: &'static Task) {
    // The caller may be waiting, and then goes back to that.
    in_state!(WorkParallel);
    let mut next = Some(first);
    while let Some(task) = next {
        if let Some(node) = task.node.get().filter(|_| task.has(Flags::RUNNING)) {
            node.restore(task);
        }
        let outer = enter(task);
        task.set(Flags::AGAIN, true);
        next = leave(task, outer);
    }
}

/// Starts a task whose body the compiler calls itself. Its dependences have been waited for.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn begin_undeferred(task: &'static Task) {
    let parent = Task::own();
    if let Some(graph) = parent.graph.get() {
        graph.prepare(&[], task.needs_stack(), true);
    }
    announce(task, parent);
    if let Some(graph) = parent.graph.get() {
        graph.set_predecessors(task, 0);
    }
    enter(task);
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn end_undeferred(task: &'static Task) {
    let parent = task.parent.get();
    leave(task, parent);
    if let Some(graph) = parent.and_then(|parent| parent.graph.get()) {
        graph.end_stage();
    }
}

/// Keeps `task` from being complete until `fulfill` has been called for it.
pub fn detach(task: &Task) {
    if Task::own().graph.get().is_some() {
        console::fail(c"a task in a task graph has a detach clause, which cannot be replayed");
    }
    task.set(Flags::DETACHED, true);
    task.block.set(Hardware::block());
    task.endings.start_at(2);
    Task::own().set(Flags::HAS_DETACHED_CHILD, true);
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn fulfill(task: &'static Task) {
    if task.block.get() != Hardware::block() {
        console::fail(c"omp_fulfill_event is called outside the team that made the task");
    }
    if task.endings.count_down() {
        complete(task);
    }
}

/// Releases all that waits for `task`. In a replay, returns a successor for the caller to run.
#[inline(always)]
fn complete(task: &'static Task) -> Option<&'static Task> {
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
            locked(|| queue::push(successor));
        }
    }
    // Each of these may let a waiting thread free what the earlier ones touch.
    end_pending(task);
    if let Some(parent) = parent.filter(|_| !is_node) {
        end_pending(parent);
    }
    // Pairs with the acquires in `wait`.
    atomic::block::release();
    if let Some(group) = group {
        group.pending.add(-1);
    }
    if !is_node && flags.contains(Flags::IN_TEAM) {
        wait::unfinished().add(-1);
    }
    kept
}

#[inline(always)]
fn end_pending(task: &'static Task) {
    if task.pending.count_down() {
        depend::clear(task);
        if task.node.get().is_none() {
            let_go(task);
        }
    }
}

pub fn let_go(task: &'static Task) {
    if task.holds.count_down() {
        pool::count_tasks(-1);
        task.free();
    }
}
