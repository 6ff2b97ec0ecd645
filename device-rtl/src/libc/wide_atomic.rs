//! Atomic access to objects of any size and alignment.

use core::ptr::{copy, null_mut};

use crate::arch::{Gpu, Hardware, atomic, global};
use crate::common::peers;

/// A prime, so that the elements of any array spread over all locks.
const LOCK_COUNT: u32 = 1021;

global! {
    static LOCKS: [u32; LOCK_COUNT as usize];
}

/// One atomic step. Each pointer is null, or leads to as many bytes as the object has.
#[derive(Clone, Copy)]
pub struct Step {
    /// The object is replaced only if it holds this.
    pub expected: *const u8,
    pub new: *const u8,
    /// Gets the value that the object had, unless that is the expected one. It may be `new`.
    pub old: *mut u8,
}

impl Step {
    pub const NOTHING: Self = Self {
        expected: null_mut(),
        new: null_mut(),
        old: null_mut(),
    };

    /// Takes the step, with sequential consistency. Returns false if the object was not as expected.
    ///
    /// # Safety
    /// `object` has `bytes` bytes, and all concurrent accesses to it are atomic ones of that size.
    #[inline(always)]
    pub unsafe fn take(self, object: *mut u8, bytes: usize) -> bool {
        let fits = |size| bytes == size && object.addr().is_multiple_of(size);
        // SAFETY: the caller's promise. No other thread can reach a stack.
        unsafe {
            if Hardware::is_on_stack(object.cast()) {
                self.alone(object, bytes)
            } else if fits(4) {
                // Code that knows the alignment uses instructions for these, and takes no lock.
                self.by_instruction::<u32>(object.cast())
            } else if fits(8) {
                self.by_instruction::<u64>(object.cast())
            } else {
                self.under_lock(object, bytes)
            }
        }
    }

    #[inline(always)]
    unsafe fn alone(self, object: *mut u8, bytes: usize) -> bool {
        // SAFETY: the promise made to `take`.
        unsafe {
            if !self.expected.is_null() {
                let matches = (0..bytes).all(|at| *object.add(at) == *self.expected.add(at));
                if matches {
                    copy(self.new, object, bytes);
                } else {
                    copy(object, self.old, bytes);
                }
                return matches;
            }
            for at in 0..bytes {
                let old = *object.add(at);
                if !self.new.is_null() {
                    *object.add(at) = *self.new.add(at);
                }
                if !self.old.is_null() {
                    *self.old.add(at) = old;
                }
            }
            true
        }
    }

    #[inline(always)]
    unsafe fn by_instruction<T: Copy + Eq>(self, object: *mut T) -> bool {
        // SAFETY: the promise made to `take`.
        unsafe {
            let read = |at: *const u8| (!at.is_null()).then(|| at.cast::<T>().read_unaligned());
            let expected = read(self.expected);
            atomic::device::fence();
            let old = match (expected, read(self.new)) {
                (_, None) => atomic::device::load(object),
                (None, Some(new)) => atomic::device::swap(object, new),
                (Some(expected), Some(new)) => atomic::device::swap_if(object, expected, new),
            };
            atomic::device::fence();
            if !self.old.is_null() && expected != Some(old) {
                self.old.cast::<T>().write_unaligned(old);
            }
            expected.is_none_or(|expected| expected == old)
        }
    }

    /// A lane never waits while it holds the lock, and gives it back in the round in which it took
    /// it. The vote keeps the compiler from moving that part out of the loop, where in lockstep it
    /// would come after the other lanes' waiting.
    #[inline(always)]
    unsafe fn under_lock(self, object: *mut u8, bytes: usize) -> bool {
        let index = (object.addr() / 4) as u32 % LOCK_COUNT;
        // SAFETY: all lanes go round equally often, and the lock makes the caller the only user.
        unsafe {
            let lock = LOCKS.as_ptr().cast::<u32>().add(index as usize);
            let (peers, mut result) = (peers::gather(), None);
            while peers.any(result.is_none()) {
                // Of the lanes that want the first one's lock, only it could succeed.
                let first = peers.ballot(result.is_none()).0.trailing_zeros();
                let may_try = peers.shuffle(index, first) != index || Hardware::lane() == first;
                if may_try && result.is_none() && atomic::device::swap(lock, 1) == 0 {
                    // Each fence pairs with the opposite one of the holders before and after.
                    atomic::device::fence();
                    result = Some(self.alone(object, bytes));
                    atomic::device::fence();
                    atomic::device::swap(lock, 0);
                }
            }
            result == Some(true)
        }
    }
}
