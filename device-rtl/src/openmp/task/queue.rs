//! Tasks that are ready to run. Each parent has a queue, so that it can find its own children.
//!
//! The team lists the queues that its idle threads may take from. Only the hints need no lock.

use super::cells::chain;
use super::lock::Guard;
use super::records::{Flags, Queue, Task};
use crate::arch::{Gpu, Hardware, shared};

shared! {
    /// The head of the ring. It holds no tasks, and is "filled" by each queue that is listed.
    static LISTED_QUEUES: Queue;
}

fn listed() -> &'static Queue {
    // SAFETY: all callers but `start` come after it.
    unsafe { &*LISTED_QUEUES.as_ptr() }
}

pub fn start(_: Guard) {
    listed().earlier.set(Some(listed()));
    listed().later.set(Some(listed()));
    listed().is_filled.start_at(0);
}

/// A hint: the team may have a task for an idle thread.
pub fn has_any() -> bool {
    listed().is_filled()
}

/// Takes a task for an idle thread, from the queue that has waited longest.
pub fn take_any(guard: Guard) -> Option<&'static Task> {
    let queues = chain(listed().later.get(), |queue| &queue.later);
    let mut queues = queues.take_while(|&queue| !core::ptr::eq(queue, listed()));
    queues.find_map(|queue| queue.take(guard))
}

/// Puts a task in its parent's queue.
pub fn push(guard: Guard, task: &'static Task) {
    if let Some(parent) = task.parent.get() {
        parent
            .ready
            .heir
            .get()
            .unwrap_or(&parent.ready)
            .push(guard, task);
    }
}

impl Queue {
    /// A hint: `take` may find a task.
    pub fn is_filled(&self) -> bool {
        self.is_filled.get() != 0
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn push(&'static self, guard: Guard, task: &'static Task) {
        self.append(guard, task);
    }

    /// Puts a task behind those of at least its priority.
    #[inline(always)]
    pub fn append(&'static self, guard: Guard, task: &'static Task) {
        let is_ahead = |other: &&Task| other.priority() >= task.priority();
        let before = match self.last.get() {
            None => {
                self.is_filled.swap(1);
                None
            }
            Some(last) if is_ahead(&last) => Some(last),
            Some(_) => self.tasks(guard).take_while(is_ahead).last(),
        };
        let link = before.map_or(&self.first, |before| &before.next);
        task.next.set(link.replace(Some(task)));
        if task.next.get().is_none() {
            self.last.set(Some(task));
        }
        let is_shared = task.has(Flags::IN_TEAM) && self.is_private.get() == 0;
        if is_shared && self.later.get().is_none() {
            self.earlier.set(listed().earlier.replace(Some(self)));
            self.later.set(Some(listed()));
            self.earlier
                .get()
                .inspect(|tail| tail.later.set(Some(self)));
            listed().is_filled.add(1);
        }
    }

    fn tasks(&self, _: Guard) -> impl Iterator<Item = &'static Task> {
        chain(self.first.get(), |task| &task.next)
    }

    /// Takes the first task that the caller may run.
    #[inline(always)]
    pub fn take(&'static self, guard: Guard) -> Option<&'static Task> {
        let (mut before, mut task) = (None, self.first.get()?);
        while ![0, Hardware::thread() + 1].contains(&task.thread.get()) {
            (before, task) = (Some(task), task.next.get()?);
        }
        let link = before.map_or(&self.first, |before: &Task| &before.next);
        link.set(task.next.get());
        if task.next.get().is_none() {
            self.last.set(before);
            if before.is_none() {
                self.mark_empty(guard);
            }
        }
        Some(task)
    }

    fn mark_empty(&self, _: Guard) {
        self.is_filled.swap(0);
        if let (Some(earlier), Some(later)) = (self.earlier.get(), self.later.take()) {
            earlier.later.set(Some(later));
            later.earlier.set(Some(earlier));
            listed().is_filled.add(-1);
        }
    }

    /// Hands its tasks, and all that come later, to `heir`.
    pub fn bequeath(&self, guard: Guard, heir: &'static Self) {
        self.tasks(guard).for_each(|task| heir.push(guard, task));
        self.first.set(None);
        self.last.set(None);
        self.mark_empty(guard);
        self.heir.set(Some(heir));
    }

    /// Undoes `bequeath`.
    ///
    /// # Safety
    /// No other thread has the queue.
    pub unsafe fn reopen(&self) {
        self.heir.set(None);
    }
}
