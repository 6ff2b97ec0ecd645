//! Each thread's copies of `threadprivate` variables. They last until the kernel ends.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::heap;
use crate::abi::MAX_THREADS;
use crate::abi::facts::Facts;
use crate::arch::{Gpu, Hardware, Shared, facts, shared};
use crate::common::console;
use crate::openmp::state::launch::{self, Mode};

/// Stands before a copy, on the heap.
#[repr(C, align(16))]
struct Header {
    next: *mut Header,
    original: *const c_void,
    bytes: usize,
}

shared! {
    static COPIES: [*mut Header; MAX_THREADS];
}

/// The main thread of a generic kernel is thread 0 of its teams, so it shares that worker's list.
fn own_copies() -> &'static Shared<*mut Header> {
    let is_initial = Hardware::thread() == launch::mode().initial_thread();
    // SAFETY: a block has no more threads than that.
    unsafe { COPIES.at(if is_initial { 0 } else { Hardware::thread() }) }
}

/// # Safety
/// Every thread that runs user code calls this at the kernel's start.
pub unsafe fn init() {
    let is_main = Hardware::thread() == launch::mode().initial_thread();
    if facts::has(Facts::THREADPRIVATE) && (is_main || Hardware::thread() != 0) {
        // SAFETY: no other thread has this entry yet.
        unsafe { own_copies().set(null_mut()) }
    }
}

/// Returns the caller's copy of a variable, which starts with the original's bytes.
///
/// # Safety
/// `original` has that many `bytes`.
pub unsafe fn copy_of(original: *const c_void, bytes: usize) -> *mut c_void {
    // SAFETY: only its owner touches a list.
    unsafe {
        let next = own_copies().get();
        let mut copy = next;
        while !copy.is_null() && (*copy).original != original {
            copy = (*copy).next;
        }
        if copy.is_null() {
            copy = heap::allocate(size_of::<Header>() + bytes).cast();
            if copy.is_null() {
                console::fail(c"the heap has no room for a copy of a threadprivate variable");
            }
            copy.write(Header {
                next,
                original,
                bytes,
            });
            original.copy_to_nonoverlapping(copy.add(1).cast(), bytes);
            own_copies().set(copy);
        }
        copy.add(1).cast()
    }
}

/// # Safety
/// Each thread that runs the kernel's code calls this last, once any workers have ended.
#[inline(always)]
pub unsafe fn free_all() {
    if !facts::has(Facts::THREADPRIVATE) {
        return;
    }
    let threads = match launch::mode() {
        Mode::Generic => 0..launch::mode().pool().max(1),
        _ => Hardware::thread()..Hardware::thread() + 1,
    };
    for thread in threads {
        // SAFETY: the list's owner is the caller, or has ended.
        unsafe {
            let mut copy = COPIES.at(thread).get();
            while !copy.is_null() {
                let Header { next, bytes, .. } = *copy;
                heap::free(copy.cast(), size_of::<Header>() + bytes);
                copy = next;
            }
        }
    }
}
