//! A lock among all threads of the GPU, in a word that is zero while it is free.

use crate::arch::{Gpu, Hardware, atomic};
use crate::common::console;

/// What the word holds while the caller has the lock.
fn mark() -> u32 {
    match cfg!(feature = "checked") {
        true => Owner::thread(),
        false => 1,
    }
}

/// With `MAY_BE_LOCAL` the word may be on a stack, as a user's lock may.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lock<const MAY_BE_LOCAL: bool = false>(pub *mut u32);

impl<const MAY_BE_LOCAL: bool> Lock<MAY_BE_LOCAL> {
    /// Sets the word to `holder` if it is zero, and returns what it was. An acquire must follow,
    /// which pairs with the release in `give_back`.
    ///
    /// # Safety
    /// Only these functions access the word.
    unsafe fn claim(self, holder: u32) -> u32 {
        // SAFETY: the caller's promise. Atomics do not work on a stack, nor does it need them.
        unsafe {
            if MAY_BE_LOCAL && Hardware::is_on_stack(self.0.cast()) {
                return self.0.replace(if *self.0 == 0 { holder } else { *self.0 });
            }
            atomic::device::swap_if(self.0, 0, holder)
        }
    }

    /// # Safety
    /// As for `claim`.
    #[cfg(feature = "checked")]
    pub unsafe fn holder(self) -> u32 {
        // SAFETY: the caller's promise.
        unsafe {
            match Hardware::is_on_stack(self.0.cast()) {
                true => self.0.read_volatile(),
                false => atomic::device::load(self.0),
            }
        }
    }

    /// Takes the lock, unless it is held.
    ///
    /// # Safety
    /// As for `claim`.
    pub unsafe fn try_take(self) -> bool {
        // SAFETY: the caller's promise.
        let is_taken = unsafe { self.claim(mark()) == 0 };
        if is_taken {
            atomic::device::acquire();
        }
        is_taken
    }

    /// Looks with a load, which leaves the word's cache line to the others.
    ///
    /// # Safety
    /// As for `claim`.
    pub unsafe fn looks_taken(self) -> bool {
        // SAFETY: the caller's promise. No other thread can hold a lock on this one's stack.
        !Hardware::is_on_stack(self.0.cast()) && unsafe { atomic::device::load(self.0) } != 0
    }

    /// Waits with loads, which do not take the word's cache line from each other.
    ///
    /// # Safety
    /// As for `claim`. The holder is not in lockstep with the caller.
    pub unsafe fn await_free(self) {
        // SAFETY: the caller's promise.
        while unsafe { atomic::device::load(self.0) } != 0 {
            Hardware::pause();
        }
    }

    /// # Safety
    /// As for `await_free`.
    pub unsafe fn take(self) {
        // SAFETY: the caller's promise.
        unsafe {
            while self.claim(mark()) != 0 {
                self.await_free();
            }
        }
        atomic::device::acquire();
    }

    /// # Safety
    /// The caller holds the lock.
    pub unsafe fn give_back(self) {
        // SAFETY: the caller's promise.
        unsafe {
            if MAY_BE_LOCAL && Hardware::is_on_stack(self.0.cast()) {
                return self.0.write(0);
            }
            // Pairs with the acquire after `claim`.
            atomic::device::release_and_store(self.0, 0);
        }
    }
}

/// A lock that its owner may take again.
#[repr(C)]
pub struct NestLock {
    /// The lock's word: 0, or the holder's `Owner::word`.
    word: u32,
    /// The rest of the holder's identity in the high half, and in the low how often it holds it.
    rest: u32,
}

/// Tells the holder of a `NestLock` from all other tasks.
#[derive(Clone, Copy)]
pub struct Owner {
    /// Not 0.
    pub word: u32,
    pub rest: u16,
}

impl Owner {
    /// Returns the caller's `word`.
    ///
    /// Teams of a launch whose numbers differ by 2^21 share one, but never run at once. Launches
    /// that overlap number their teams from places far apart.
    pub fn thread() -> u32 {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let first = (Hardware::launch().wrapping_mul(GOLDEN_RATIO) >> (64 - 21)) as u32;
        1 << 31 | first.wrapping_add(Hardware::block()) << 10 | Hardware::thread()
    }
}

/// A call that the compiler knew not to return would be a way out of the loop in which lanes take
/// turns, where this lane would stand still for those that wait for its lock.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn check_count(rest: *const u32) {
    // SAFETY: the caller holds the lock.
    if unsafe { rest.read_volatile() } as u16 == u16::MAX {
        console::fail(c"a nestable lock is held more than 65535 times");
    }
}

impl NestLock {
    /// Takes the lock, or takes it again, and returns how often the caller holds it. Returns 0 if
    /// another task does.
    ///
    /// # Safety
    /// Only these functions access the lock.
    pub unsafe fn try_take(lock: *mut Self, owner: Owner) -> u32 {
        let rest = u32::from(owner.rest) << 16;
        // SAFETY: only the thread that is named in the word touches the rest.
        unsafe {
            match Lock::<true>(&raw mut (*lock).word).claim(owner.word) {
                0 => {
                    atomic::device::acquire();
                    (*lock).rest = rest;
                }
                word if word == owner.word && (*lock).rest >> 16 << 16 == rest => {}
                _ => return 0,
            }
            if (*lock).rest as u16 == u16::MAX {
                check_count(&raw const (*lock).rest);
            }
            (*lock).rest += 1;
            (*lock).rest - rest
        }
    }

    /// # Safety
    /// The caller holds the lock.
    pub unsafe fn give_back(lock: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            (*lock).rest -= 1;
            if (*lock).rest as u16 == 0 {
                Lock::<true>(&raw mut (*lock).word).give_back();
            }
        }
    }
}
