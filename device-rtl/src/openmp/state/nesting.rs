//! The regions inside the outermost one. Each is run by the one thread that meets it.
//!
//! Every thread counts its own, so lanes come and go without waiting for each other.

use super::per_thread::per_thread;
use crate::abi::facts::Facts;
use crate::arch::facts;
use crate::common::console;

per_thread! {
    fn own_depth() -> u8 = DEPTHS, MORE_DEPTHS;
}

fn is_counted() -> bool {
    facts::all().contains(Facts::LEVELS | Facts::NESTS)
}

/// Every thread calls this at the kernel's start.
pub fn init() {
    leave(0);
}

fn counted() -> u8 {
    if is_counted() {
        // SAFETY: `init` has run, and only its thread touches an entry.
        unsafe { own_depth().get() }
    } else {
        0
    }
}

/// Counts the nested regions around the caller.
pub fn depth() -> u32 {
    facts::place().map_or_else(|| counted().into(), |place| place.level.saturating_sub(1))
}

/// Returns true if the caller is in a nested region.
pub fn is_nested() -> bool {
    depth() != 0
}

/// Takes the caller one region deeper, and returns the depth to give to `leave`.
pub fn enter() -> u8 {
    let outside = counted();
    let Some(inside) = outside.checked_add(1) else {
        console::fail_cheaply(c"parallel regions are nested more than 256 deep");
    };
    leave(inside);
    outside
}

pub fn leave(outside: u8) {
    if is_counted() {
        // SAFETY: only its thread touches an entry.
        unsafe { own_depth().set(outside) }
    }
}
