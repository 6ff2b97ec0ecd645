//! Whether the running kernel has set up its blocks' state.
//!
//! Bare kernels and those that run constructors do not, and share functions with those that do.
//! Shared memory starts as garbage, so the answer has to be elsewhere: each launch that sets up
//! its state signs a table in global memory. A program that never asks drops the table.

use crate::arch::{Gpu, Hardware, atomic, global};

/// A prime. Launches may overlap, and seldom want the same place.
const PLACES: u32 = 4093;

global! {
    static SIGNATURES: [u64; PLACES as usize];
}

fn place() -> *mut u64 {
    let index = Hardware::signature() as u32 % PLACES;
    SIGNATURES
        .as_ptr()
        .cast::<u64>()
        .wrapping_add(index as usize)
}

/// The initial thread calls this at the kernel's start, and a barrier follows.
pub fn sign() {
    // SAFETY: the place exists, and is only accessed atomically.
    unsafe { atomic::device::store(place(), Hardware::signature()) };
}

/// Returns true only if the state is set up. It may be even so, if another launch took the place.
pub fn is_known() -> bool {
    // SAFETY: as in `sign`.
    unsafe { atomic::device::load(place()) == Hardware::signature() }
}
