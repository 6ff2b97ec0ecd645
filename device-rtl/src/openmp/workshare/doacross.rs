//! Loop nests whose iterations wait for certain earlier ones. The team has a bit for each.

use core::ptr::null_mut;

use crate::abi::Dimension;
use crate::arch::{Gpu, Hardware, atomic, shared};
use crate::common::console;
use crate::openmp::memory::heap;
use crate::openmp::state::team;
use crate::openmp::sync::lockstep;
use crate::openmp::sync::{self, counted};

shared! {
    /// On the heap: how many loops the nest has, the trip count of each, and then the bits.
    static NEST: *mut u64;
    static NEST_BYTES: usize;
}

/// # Safety
/// The whole team makes the call, with the compiler's `dimensions`, and later calls `finish`.
pub unsafe fn start(dimensions: &[Dimension]) {
    if !team::binds() {
        return;
    }
    let header = 1 + dimensions.len();
    let bits = dimensions.iter().fold(1u64, |bits, dimension| {
        bits.saturating_mul(dimension.count.max(0) as u64)
    });
    let words = header + bits.div_ceil(64) as usize;
    // SAFETY: the barriers order the accesses. The last loop's `finish` has had one too.
    unsafe {
        // Threads that have left a cancelled region would never post their iterations.
        if !counted::all_come() {
            atomic::block::swap(NEST.as_ptr(), null_mut());
            return sync::barrier();
        }
        if Hardware::thread() == 0 {
            let nest = heap::allocate(8 * words).cast::<u64>();
            if nest.is_null() {
                console::fail(c"the heap has no room for a bit per iteration of a doacross loop");
            }
            *nest = dimensions.len() as u64;
            for (index, dimension) in dimensions.iter().enumerate() {
                *nest.add(1 + index) = dimension.count as u64;
            }
            NEST.set(nest);
            NEST_BYTES.set(8 * words);
        }
        sync::team_barrier();
        let mut word = header + Hardware::thread() as usize;
        while word < words {
            *NEST.get().add(word) = 0;
            word += team::size() as usize;
        }
        sync::team_barrier();
    }
}

/// Returns the word and the bit of an iteration, unless it is outside the nest or none can wait.
///
/// # Safety
/// The caller is between `start` and `finish`, and `iteration` has a number for each loop.
unsafe fn bit_of(iteration: *const u64) -> Option<(*mut u64, u64)> {
    // SAFETY: the caller's promise.
    unsafe {
        let nest = team::binds()
            .then(|| NEST.get())
            .filter(|nest| !nest.is_null())?;
        let (loops, mut place) = (*nest as usize, 0);
        for index in 0..loops {
            let (number, count) = (*iteration.add(index), *nest.add(1 + index));
            place = (number < count).then(|| place * count + number)?;
        }
        Some((nest.add(1 + loops + place as usize / 64), 1 << (place % 64)))
    }
}

/// # Safety
/// As for `bit_of`.
pub unsafe fn wait(iteration: *const u64) {
    // SAFETY: the caller's promise. In the loop, the bits are only accessed atomically.
    unsafe {
        if let Some((word, bit)) = bit_of(iteration) {
            while atomic::block::load(word) & bit == 0 {
                lockstep::pause_for_thread();
            }
            // Pairs with the release in `post`.
            atomic::block::acquire();
        }
    }
}

/// # Safety
/// As for `bit_of`.
pub unsafe fn post(iteration: *const u64) {
    // SAFETY: as in `wait`.
    unsafe {
        if let Some((word, bit)) = bit_of(iteration) {
            atomic::block::release();
            atomic::block::or(word, bit);
        }
    }
}

/// # Safety
/// The whole team makes the call.
pub unsafe fn finish() {
    // SAFETY: after the barrier, only thread 0 touches the nest.
    unsafe {
        sync::barrier();
        if team::binds() && Hardware::thread() == 0 && !NEST.get().is_null() {
            heap::free(NEST.get().cast(), NEST_BYTES.get());
        }
    }
}
