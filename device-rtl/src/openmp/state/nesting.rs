//! The regions inside the outermost one. Each is run by the one thread that meets it.
//!
//! Every thread counts its own, so lanes come and go without waiting for each other.

use super::per_thread::per_thread;
use super::{launch, task};
use crate::arch::{Gpu, Hardware};
use crate::common::console;

per_thread! {
    fn depth_of() -> u8 = DEPTHS, MORE_DEPTHS;
}

/// Every thread calls this at the kernel's start. Calling it again after a barrier, outside nested
/// regions, lets the optimizer follow the depth from there.
pub fn init(most_threads: u32) {
    // SAFETY: only its thread touches an entry.
    unsafe { depth_of(Hardware::thread(), most_threads).set(0) }
}

/// Counts the nested regions around the caller.
pub fn depth() -> u32 {
    if launch::may_nest() || task::may_exist() {
        // SAFETY: `init` has run, and only its thread touches an entry.
        unsafe { depth_of(Hardware::thread(), launch::most_threads()).get() }.into()
    } else {
        0
    }
}

/// Returns true if the caller is in a nested region.
pub fn is_nested() -> bool {
    depth() != 0
}

/// Takes the caller one region deeper, and returns the depth to give to `leave`.
pub fn enter() -> u8 {
    let outside = depth() as u8;
    let Some(inside) = outside.checked_add(1) else {
        console::fail_cheaply(c"parallel regions are nested more than 256 deep");
    };
    leave(inside);
    outside
}

pub fn leave(outside: u8) {
    // SAFETY: only its thread touches an entry.
    unsafe { depth_of(Hardware::thread(), launch::most_threads()).set(outside) }
}
