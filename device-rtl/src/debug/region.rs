//! The records of implicit tasks, which stand for their regions too.

use core::ptr::null;

use super::breakpoints::*;
use super::report::{ensure, trace};
use super::{block, memory, thread};
use crate::abi::Region;
use crate::abi::debug::{State, Task};
use crate::arch::{Gpu, Hardware};
use crate::openmp::state::{launch, level, settings, team};

/// Fills in the caller's implicit task in a region that its current task meets.
unsafe fn describe(task: *mut Task, region: Region, team_size: u32, is_nested: bool) {
    // SAFETY: the caller's record and `task` are its own.
    unsafe {
        let (thread, outer) = (thread::own(), thread::task());
        let count = match is_nested {
            true => &raw mut (*thread).begun,
            false => &raw mut (*thread).implicit.region,
        };
        *count = (*count).wrapping_add(1);
        task.write(Task {
            generating: outer.addr() as u64,
            scheduling: outer.addr() as u64,
            binding: task.addr() as u64,
            entry: region.body.addr() as u64,
            location: (*thread).location,
            settings: (*outer).settings,
            region: *count,
            flags: 0,
            thread: Hardware::thread() as u16,
            level: (*outer).level + 1,
            active_level: (*outer).active_level + u16::from(team_size > 1),
            thread_num: if team_size > 1 { Hardware::thread() } else { 0 } as u16,
            team_size: team_size as u16,
        });
    }
}

/// Passes a breakpoint, where the task is the one that meets the region of `implicit`.
#[inline(always)]
unsafe fn announce(implicit: *const Task, breakpoint: extern "C" fn()) {
    // SAFETY: only its thread writes a record.
    unsafe {
        let thread = thread::own();
        ((*thread).region, (*thread).location) = (implicit.addr() as u64, (*implicit).location);
        breakpoint();
        (*thread).region = 0;
    }
}

unsafe fn begin(implicit: *const Task) {
    // SAFETY: the caller's promise.
    unsafe { announce(implicit, ompd_bp_parallel_begin) };
    trace(c"a parallel region begins");
}

unsafe fn end(implicit: *const Task) {
    // SAFETY: the caller's promise.
    unsafe { announce(implicit, ompd_bp_parallel_end) };
    trace(c"a parallel region ends");
}

/// The records are kept apart from the state that the routines of `omp.h` read.
unsafe fn compare_with_state(task: *const Task) {
    // SAFETY: the caller's promise.
    let (task, member) = (unsafe { &*task }, team::member());
    let is_same = (level::level(), member.id, member.count, settings::get().0)
        == (
            task.level.into(),
            task.thread_num.into(),
            task.team_size.into(),
            task.settings,
        );
    ensure(is_same, c"the runtime's state of this region is damaged");
}

/// Starts a region that the caller runs itself, unless it is left out of a team of `size`.
/// Returns the record to give to `leave`.
///
/// # Safety
/// The runtime's state is that of the region.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn enter(region: Region, size: u32, is_nested: bool, takes_part: bool) -> *mut Task {
    // SAFETY: only its thread writes a record.
    unsafe {
        let task = match is_nested {
            true => memory::require(size_of::<Task>()),
            false => &raw mut (*thread::own()).implicit,
        };
        describe(task, region, size, is_nested);
        if takes_part && (*task).thread_num == 0 {
            begin(task);
        }
        thread::switch_to(if takes_part { task } else { null() });
        if takes_part {
            compare_with_state(task);
        }
        task
    }
}

/// # Safety
/// `enter` returned `task`, the region's tasks are complete, and the state is still the region's.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn leave(task: *mut Task) {
    // SAFETY: only its thread writes a record.
    unsafe {
        ensure(thread::task() == task, c"a region ends inside a task");
        compare_with_state(task);
        thread::switch_to((*task).scheduling as *const Task);
        if (*task).thread_num == 0 {
            end(task);
        }
        if task != &raw mut (*thread::own()).implicit {
            memory::free(task.cast(), size_of::<Task>());
        }
    }
}

/// # Safety
/// The main thread calls this before it starts `size` workers, and `resume` when they are done.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn hand_out(region: Region, size: u32) {
    // SAFETY: the workers read this record, their pattern, only between the region's barriers.
    unsafe {
        let (thread, pattern) = (thread::own(), &raw mut (*thread::own()).implicit);
        describe(pattern, region, size, false);
        (*pattern).thread_num = 0;
        begin(pattern);
        (*thread).wait_id = (*pattern).location;
        (*thread).state = State::WaitBarrierImplicitParallel as u32;
    }
}

/// Has a thread that was not in the team go on with the initial task.
///
/// # Safety
/// The caller has met a region at level 0, which is over.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn resume() {
    // SAFETY: only its thread writes a record.
    unsafe {
        let had_workers = (*thread::own()).state == State::WaitBarrierImplicitParallel as u32;
        thread::switch_to(&raw const (*block::own()).initial);
        if had_workers {
            end(&raw const (*thread::own()).implicit);
        }
    }
}

/// # Safety
/// A worker calls this as it starts the posted region, and `part` when it has run it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn join() {
    // SAFETY: the main thread wrote the pattern before the barrier.
    unsafe {
        let (thread, task) = (thread::own(), &raw mut (*thread::own()).implicit);
        task.write(Task {
            scheduling: 0,
            binding: task.addr() as u64,
            thread: Hardware::thread() as u16,
            thread_num: Hardware::thread() as u16,
            ..(*block::thread(launch::mode().initial_thread())).implicit
        });
        (*thread).location = (*task).location;
        thread::switch_to(task);
        compare_with_state(task);
    }
}

/// # Safety
/// As for `join`.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn part() {
    // SAFETY: only its thread writes a record.
    unsafe {
        compare_with_state(&raw const (*thread::own()).implicit);
        thread::switch_to(null());
    }
}

/// Has the caller wait at the end of its region, until the result is dropped.
///
/// # Safety
/// The caller is in a region.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn await_end() -> thread::Previous {
    // SAFETY: the caller's promise.
    thread::at_text(unsafe { (*thread::task()).location });
    thread::enter(State::WaitBarrierImplicitParallel, None)
}
