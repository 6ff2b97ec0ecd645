//! The kinds of field that the scheduler's structures have.

use core::cell::Cell;

use crate::arch::atomic;

pub type Link<T> = Cell<Option<&'static T>>;

/// Returns a list's elements. Each link is read before its element is handed out.
pub fn chain<T>(
    first: Option<&'static T>,
    next: impl Fn(&'static T) -> &'static Link<T>,
) -> impl Iterator<Item = &'static T> {
    core::iter::successors(first, move |&element| next(element).get())
}

/// An integer that the team's threads change without the lock.
#[repr(transparent)]
pub struct Atomic<T>(Cell<T>);

impl<T: Copy> Atomic<T> {
    /// Sets the value, while no other thread can use it.
    pub fn start_at(&self, value: T) {
        self.0.set(value);
    }

    /// The scope is wider than it need be, which keeps a polling load out of AMD's first cache.
    pub fn get(&self) -> T {
        // SAFETY: it is an integer, and concurrent accesses are atomic.
        unsafe { atomic::device::load(self.0.as_ptr()) }
    }

    pub fn swap(&self, new: T) -> T {
        // SAFETY: as in `get`.
        unsafe { atomic::block::swap(self.0.as_ptr(), new) }
    }

    pub fn swap_if(&self, old: T, new: T) -> T {
        // SAFETY: as in `get`.
        unsafe { atomic::block::swap_if(self.0.as_ptr(), old, new) }
    }
}

impl Atomic<u32> {
    /// Returns the value that was there.
    pub fn add(&self, amount: i32) -> u32 {
        // SAFETY: as in `get`.
        unsafe { atomic::block::add(self.0.as_ptr(), amount as u32) }
    }

    /// Takes 1 off. Returns true if none is left, and then all who took one have come before.
    pub fn count_down(&self) -> bool {
        atomic::block::release();
        let is_last = self.add(-1) == 1;
        atomic::block::acquire();
        is_last
    }
}
