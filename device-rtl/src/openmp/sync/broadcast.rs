//! `copyprivate`: one thread's variables are assigned to those of the others.
//!
//! No thread can read another's stack, and the compiler does not say how large the variables are.
//! So they pass through a buffer in which each stands as far from the others as on the stack.

use core::ffi::c_void;

use super::lock::Lock;
use super::{counted, team_barrier};
use crate::abi::CopyFn;
use crate::arch::{Gpu, Hardware, global};
use crate::common::console;
use crate::openmp::state::team;

/// No thread's stack is larger on NVIDIA, or on AMD before gfx12.
const LARGEST_STACK: usize = 512 << 10;
const MOST_VARIABLES: usize = 512;
/// Teams take turns at these.
const BUFFERS: usize = 16;
/// Variables keep their alignment up to this.
const ALIGNMENT: usize = 4096;

#[repr(C, align(4096))]
struct Buffer {
    list: [*mut c_void; MOST_VARIABLES],
    stack: [u8; LARGEST_STACK + ALIGNMENT],
}

global! {
    static BROADCASTS: [Buffer; BUFFERS];
    static BROADCAST_LOCKS: [u32; BUFFERS];
}

/// Copies the variables of the thread that `is_source` to the others', as a barrier of the team.
///
/// # Safety
/// The whole team makes the call, with the `count` addresses in `list` that `copy` was made for.
pub unsafe fn broadcast(list: *mut *mut c_void, count: usize, copy: CopyFn, is_source: bool) {
    // SAFETY: the caller's promise.
    if !team::binds() || !unsafe { counted::all_come() } {
        return;
    }
    if count > MOST_VARIABLES {
        console::fail(c"copyprivate names more than 512 variables");
    }
    let place = Hardware::block() as usize % BUFFERS;
    // SAFETY: the source holds the buffer's lock, and the barriers order the team's accesses.
    unsafe {
        let buffer = BROADCASTS.as_ptr().cast::<Buffer>().add(place);
        let lock: Lock = Lock(BROADCAST_LOCKS.as_ptr().cast::<u32>().add(place));
        let staged = (&raw mut (*buffer).list).cast::<*mut c_void>();
        // A source that held the lock while it waited for slow threads would hold up other teams.
        super::barrier();
        if is_source {
            lock.take();
            stage(list, count, copy, staged, (&raw mut (*buffer).stack).cast());
        }
        team_barrier();
        if !is_source {
            copy(list, staged);
        }
        team_barrier();
        if is_source {
            lock.give_back();
        }
    }
}

/// Fills `staged` with addresses that all threads can read the variables of `list` at.
///
/// # Safety
/// `copy` was made for `list`, and the caller owns `staged` and `stack`.
unsafe fn stage(
    list: *mut *mut c_void,
    count: usize,
    copy: CopyFn,
    staged: *mut *mut c_void,
    stack: *mut u8,
) {
    // SAFETY: the caller's promise. The plugin moves objects off the stack, and those are left alone.
    unsafe {
        let lowest = lowest_on_stack(list, count);
        let base = lowest & !(ALIGNMENT - 1);
        for (index, at) in (0..count).map(|index| *list.add(index)).enumerate() {
            *staged.add(index) = match Hardware::is_on_stack(at) {
                true => stack.add(at.addr() - base).cast(),
                false => at,
            };
        }
        if lowest != 0 {
            copy(staged, list);
        }
    }
}

/// Inlined, this would choose between two places in a frame, which AMD's back end cannot encode.
///
/// # Safety
/// `list` holds `count` addresses.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn lowest_on_stack(list: *const *mut c_void, count: usize) -> usize {
    // SAFETY: the index is inside the list. A volatile read keeps it from becoming parameters.
    let variables = (0..count).map(|index| unsafe { list.add(index).read_volatile() });
    let on_stack = variables.filter(|&at| Hardware::is_on_stack(at));
    on_stack.map(|at| at.addr()).min().unwrap_or(0)
}
