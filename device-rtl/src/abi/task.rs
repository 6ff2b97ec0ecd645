//! What the compiler and the runtime share of a task.

use core::ffi::c_void;

use bitflags::bitflags;
use static_assertions::const_assert_eq;

/// A task's body, or the function that destroys its private variables.
pub type TaskFn = unsafe extern "C" fn(thread: u32, task: *mut Descriptor) -> i32;

/// Constructs the private variables of one of a `taskloop`'s tasks.
pub type DuplicateFn = unsafe extern "C" fn(to: *mut Descriptor, from: *mut Descriptor, last: i32);

/// The start of a task's memory. Its private variables follow.
#[repr(C)]
pub struct Descriptor {
    /// The addresses of its shared variables.
    pub shareds: *mut c_void,
    pub body: Option<TaskFn>,
    /// Where an untied task goes on.
    pub part: i32,
    pub destructors: Option<TaskFn>,
    pub priority: i32,
}

bitflags! {
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Clauses: u32 {
        const FINAL = 2;
        const DESTRUCTORS = 8;
        const PRIORITY = 0x20;
    }

    /// `out` and `inout` are both bits.
    #[derive(Clone, Copy, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct Access: u8 {
        const IN = 1;
        const OUT = 2;
        const MUTEX_SET = 4;
        const INOUT_SET = 8;
        const ALL_MEMORY = 0x80;
    }
}

#[repr(C)]
pub struct Dependence {
    pub address: usize,
    /// Items are either the same or apart, so the address tells all.
    pub length: usize,
    pub access: Access,
}

/// One variable of a task reduction.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ReductionItem {
    /// Where the result goes, and how tasks name the variable.
    pub shared: *mut c_void,
    pub original: *mut c_void,
    pub bytes: usize,
    pub initialize: Option<unsafe extern "C" fn(copy: *mut c_void, original: *mut c_void)>,
    pub destroy: Option<unsafe extern "C" fn(copy: *mut c_void)>,
    pub combine: unsafe extern "C" fn(into: *mut c_void, from: *mut c_void),
    pub flags: u32,
}

const_assert_eq!(size_of::<Descriptor>(), 40);
const_assert_eq!(size_of::<Dependence>(), 24);
const_assert_eq!(size_of::<ReductionItem>(), 56);
