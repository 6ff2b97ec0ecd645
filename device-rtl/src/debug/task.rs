//! The records of explicit tasks.

use core::cell::UnsafeCell;

use super::breakpoints::*;
use super::report::{ensure, trace};
use super::thread;
use crate::abi::debug::{Task, TaskFlags};
use crate::arch::{Gpu, Hardware};
use crate::openmp::state::settings;

/// A part of each of the scheduler's tasks. It starts as zeros, and has the task's owner.
///
/// Only a thread that is in a task calls these functions.
pub struct Record(UnsafeCell<Task>);

impl Record {
    /// Notes the caller's task and location as those that have made this one.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub fn note_origin(&self) {
        // SAFETY: the type's rule.
        unsafe {
            let (task, thread) = (self.0.get(), thread::own());
            ((*task).generating, (*task).location) = ((*thread).task, (*thread).location);
        }
    }

    /// Makes this the caller's task, once it has its settings. A graph's node has the origin of its
    /// `root`, as each replay may be another task's.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub fn begin(&self, root: Option<&Self>, entry: usize, is_final: bool) {
        let mut flags = TaskFlags::EXPLICIT;
        flags.set(TaskFlags::FINAL, is_final);
        // SAFETY: the type's rule. A root is constant while its nodes run.
        unsafe {
            let (task, outer) = (self.0.get(), thread::task());
            let count = &mut (*thread::own()).begun;
            *count = count.wrapping_add(1);
            task.write(Task {
                region: *count,
                generating: (*root.unwrap_or(self).0.get()).generating,
                scheduling: outer.addr() as u64,
                entry: entry as u64,
                location: (*task).location,
                settings: settings::get().0,
                flags: flags.bits(),
                thread: Hardware::thread() as u16,
                ..*outer
            });
            thread::switch_to(task);
            (*thread::own()).location = (*task).location;
        }
        trace(c"a task begins");
        ompd_bp_task_begin();
    }

    /// The record stays while the task has children, but those that it names may go.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub fn end(&self) {
        // SAFETY: the type's rule.
        unsafe {
            let task = self.0.get();
            ensure(thread::task() == task, c"a task ends that is not running");
            (*thread::own()).location = (*task).location;
            ompd_bp_task_end();
            trace(c"a task ends");
            thread::switch_to((*task).scheduling as *const Task);
            ((*task).generating, (*task).scheduling) = (0, 0);
        }
    }
}
