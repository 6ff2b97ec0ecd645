//! Where threads wait for tasks, and run some meanwhile.

use super::cells::{Atomic, chain};
use super::group::Group;
use super::queue::{self, Queue};
use super::{Flags, Task, depend, life, lock, make_current, pool};
use crate::abi::task::{Clauses, Dependence, Descriptor};
use crate::arch::{self, Gpu, Hardware, atomic, shared};
use crate::common::{console, peers};
use crate::openmp::state::task::Event;
use crate::openmp::state::team;
use crate::openmp::sync::counted;

shared! {
    static UNFINISHED_TASKS: Atomic<u32>;
    static SPARED_WARP: u32;
    static TASKS_MADE: u32;
}

/// Returns the count of the tasks that the team's next barrier waits for.
pub fn unfinished() -> &'static Atomic<u32> {
    // SAFETY: all callers but `start` come after it.
    unsafe { &*UNFINISHED_TASKS.as_ptr() }
}

pub fn start() {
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

fn is_spared() -> bool {
    // SAFETY: as in `note_maker`.
    let spared = || unsafe { atomic::block::load(SPARED_WARP.as_ptr()) };
    !Hardware::LOCKSTEP && spared() == arch::warp() && !counted::has_everyone()
}

/// Runs one task if there `may_be_one` and `take` finds it.
#[inline(always)]
fn help(may_be_one: impl Fn() -> bool, take: impl Fn() -> Option<&'static Task>) {
    let mut found = None;
    if may_be_one() {
        lock::if_wanted(&may_be_one, || found = take());
    }
    match found {
        Some(task) => life::run(task),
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
            || children.take().or_else(|| orphans?.take()),
        );
    }
    // Pairs with the release before each decrement.
    atomic::block::acquire();
}

/// Forgets the dependences among the children of the caller's `task`, if they are all complete.
pub fn tidy(task: &Task) {
    if task.table.get().is_some() && task.pending.get() == 1 {
        atomic::block::acquire();
        depend::clear(task);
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
    depend::clear(task);
}

/// Waits as an empty task with these `dependences` would, or with `nowait` submits that task.
pub fn for_dependences(dependences: &[Dependence], nowait: bool) {
    let empty = life::create(Clauses::empty(), size_of::<Descriptor>(), 0, None);
    life::submit(empty, dependences, !nowait);
    tidy(Task::own());
}

/// Runs one child of the caller's task, if one is ready.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn yield_once() {
    if let Some(task) = Task::current() {
        help(|| task.ready.is_filled(), || task.ready.take());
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
        (Event::Idle(_), _) if is_spared() => {
            Hardware::rest();
            return true;
        }
        (Event::Idle(phase), _) => {
            // Tasks of the next phase may need what a thread does after this barrier.
            help(
                || queue::has_any() && counted::is_in(phase),
                queue::take_any,
            );
            return unfinished().get() != 0;
        }
        (Event::Barrier, Some(task)) => settle(task),
        (Event::RegionEnd, Some(task)) => {
            settle(task);
            make_current(None);
            task.open_group.get().inspect(|group| group.free());
            task.free();
        }
        // SAFETY: that is what the event says.
        (Event::KernelEnd, _) => unsafe { pool::finish() },
        (_, None) => {}
    }
    false
}
