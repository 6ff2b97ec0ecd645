//! What kernels, regions and barriers know of tasks.
//!
//! They reach the scheduler only through a pointer that a team's first task sets. So a program
//! without tasks does not link it, even unoptimized.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::per_thread::{Entry, per_thread};
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::arch::{atomic, shared};

#[derive(Clone, Copy)]
pub enum Event {
    /// The caller waits at the barrier of this phase. It may run tasks.
    Idle(u32),
    /// The caller has passed a barrier, or has met one with no team to wait for.
    Barrier,
    /// The caller's implicit task ends, after the barrier if it has a team.
    RegionEnd,
    /// The other threads of the block have ended.
    KernelEnd,
}

/// Returns true if the team has tasks that are not complete.
pub type Scheduler = fn(Event) -> bool;

shared! {
    static SCHEDULER: Option<Scheduler>;
    /// Guards what the scheduler's threads share.
    static SCHEDULER_LOCK: u32;
}

per_thread! {
    /// Null stands for an implicit task that has not needed any memory yet.
    fn current_of() -> *mut c_void = CURRENT_TASKS, MORE_CURRENT_TASKS;
    fn depth_of() -> u16 = TASK_DEPTHS, MORE_TASK_DEPTHS;
}

/// Every thread that runs user code calls this at the kernel's start.
pub fn init() {
    if may_exist() {
        // SAFETY: only its thread touches an entry.
        unsafe { current().set(null_mut()) };
        set_depth(0);
    }
}

/// # Safety
/// The initial thread calls this at the kernel's start, and a barrier follows.
pub unsafe fn init_block() {
    if may_exist() {
        // SAFETY: no other thread touches them before that barrier.
        unsafe {
            SCHEDULER.set(None);
            SCHEDULER_LOCK.set(0);
        }
    }
}

/// Returns false if this kernel makes no task.
#[inline(always)]
pub fn may_exist() -> bool {
    facts::has(Facts::TASKS)
}

pub fn lock() -> *mut u32 {
    SCHEDULER_LOCK.as_ptr()
}

#[inline(always)]
pub fn scheduler() -> Option<Scheduler> {
    // SAFETY: after `init`, every access is atomic, and the word is null or a function.
    unsafe {
        core::mem::transmute(atomic::block::load(
            SCHEDULER.as_ptr().cast::<*mut c_void>(),
        ))
    }
}

pub fn set_scheduler(scheduler: Scheduler) {
    // Pairs with the acquire in `tell`.
    atomic::block::release();
    // SAFETY: as in `scheduler`.
    unsafe { atomic::block::swap(SCHEDULER.as_ptr().cast(), scheduler as *mut c_void) };
}

/// Returns true if the team has tasks that are not complete.
#[inline(always)]
pub fn tell(event: Event) -> bool {
    let found = may_exist().then(scheduler).flatten();
    found.is_some_and(|scheduler| {
        atomic::block::acquire();
        scheduler(event)
    })
}

/// Returns the entry that holds the task which the caller runs. Only its thread touches it.
#[inline(always)]
pub fn current() -> Entry<*mut c_void> {
    current_of()
}

/// Counts the explicit tasks that the caller has started and not finished.
#[inline(always)]
pub fn depth() -> u16 {
    // SAFETY: only its thread touches an entry.
    let depth = || unsafe { depth_of().get() };
    if may_exist() { depth() } else { 0 }
}

pub fn set_depth(depth: u16) {
    // SAFETY: only its thread touches an entry.
    unsafe { depth_of().set(depth) }
}

/// Starts an implicit task, and returns the one to give to `end_implicit`.
#[inline(always)]
pub fn start_implicit() -> *mut c_void {
    // SAFETY: only its thread touches an entry.
    let take = || unsafe { current().0.replace(null_mut()) };
    if may_exist() { take() } else { null_mut() }
}

#[inline(always)]
pub fn end_implicit(outer: *mut c_void) {
    if may_exist() {
        tell(Event::RegionEnd);
        // SAFETY: only its thread touches an entry.
        unsafe { current().set(outer) }
    }
}
