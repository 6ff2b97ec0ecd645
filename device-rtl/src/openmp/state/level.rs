//! The parallel level of each warp, counting the outermost region only.
//!
//! Every lane writes its own warp's entry, all with the same value, so a lane always finds its
//! own write and no warp waits for another. `nesting` adds the regions that single lanes enter.
//!
//! Where the plugin knows the regions around a call, nothing is read. A kernel in which it always
//! does keeps no levels.

use bitflags::bitflags;

use super::launch::{self, Mode};
use super::nesting;
use crate::abi::MAX_WARPS;
use crate::abi::facts::Facts;
use crate::arch::{self, facts, shared};

bitflags! {
    /// A warp's entry. Empty is level 0.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct WarpLevel: u8 {
        /// The warp is at level 1.
        const IN_REGION = 1;
        /// The region has a team: it is not run by the initial thread alone.
        const ACTIVE = 0x80;
    }
}

shared! {
    static PARALLEL_LEVELS: [u8; MAX_WARPS];
}

pub fn are_kept() -> bool {
    facts::has(Facts::LEVELS)
}

/// # Safety
/// No lane of the warp will still read or write the level that this one replaces.
pub unsafe fn set(level: WarpLevel) {
    if are_kept() {
        // SAFETY: the lanes that write at the same time have the same level.
        unsafe { PARALLEL_LEVELS.at(arch::warp()).set_with_warp(level.bits()) }
    }
}

fn of_warp() -> WarpLevel {
    // SAFETY: the kernel's start set the entry, and the other lanes write only this value.
    let entry = || unsafe { PARALLEL_LEVELS.at(arch::warp()).get_in_place() };
    if are_kept() {
        WarpLevel::from_bits_retain(entry())
    } else {
        WarpLevel::empty()
    }
}

/// Returns true if the caller is in a region.
pub fn is_in_region() -> bool {
    facts::place().map_or_else(|| !of_warp().is_empty(), |place| place.level != 0)
}

/// Counts the regions around the caller.
pub fn level() -> u32 {
    u32::from(is_in_region()) + nesting::depth()
}

/// Returns true if the outermost region around the caller has a team.
pub fn has_team() -> bool {
    facts::place().map_or_else(
        || of_warp().contains(WarpLevel::ACTIVE),
        |place| place.has_team,
    )
}

/// Returns true if the caller runs its block's initial task, in the code of the user.
pub fn is_initial_task() -> bool {
    launch::mode() != Mode::Spmd && !is_in_region()
}
