//! A lock among all threads of the GPU, in a word that is zero while it is free.

use crate::arch::{Gpu, Hardware, atomic};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lock(pub *mut u32);

impl Lock {
    /// Takes the lock, unless it is held.
    ///
    /// # Safety
    /// Only these functions access the word.
    pub unsafe fn try_take(self) -> bool {
        // SAFETY: the caller's promise.
        let taken = unsafe { atomic::device::swap(self.0, 1) } == 0;
        if taken {
            // Pairs with the release in `give_back`.
            atomic::device::acquire();
        }
        taken
    }

    /// # Safety
    /// As for `try_take`. Where lanes run in lockstep, no other lane of the warp wants the lock.
    pub unsafe fn take(self) {
        // SAFETY: the caller's promise.
        unsafe {
            while !self.try_take() {
                // Loads wait without taking the word's cache line from each other.
                while atomic::device::load(self.0) != 0 {
                    Hardware::pause();
                }
            }
        }
    }

    /// # Safety
    /// The caller holds the lock.
    pub unsafe fn give_back(self) {
        // Pairs with the acquire in `try_take`.
        atomic::device::release();
        // SAFETY: the caller's promise.
        unsafe { atomic::device::swap(self.0, 0) };
    }
}
