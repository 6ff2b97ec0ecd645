//! The parallel level of each warp, counting the outermost region only.
//!
//! Every lane writes its own warp's entry, all with the same value, so a lane always finds its
//! own write and no warp waits for another. `nesting` adds the regions that single lanes enter.

use bitflags::bitflags;

use super::{launch, nesting};
use crate::abi::MAX_WARPS;
use crate::arch::{self, shared};

bitflags! {
    /// A warp's entry. Empty is level 0.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct WarpLevel: u8 {
        /// The warp is at level 1.
        const IN_REGION = 1;
        /// The region has more than one thread.
        const ACTIVE = 0x80;
    }
}

impl WarpLevel {
    pub fn in_team_of(size: u32) -> Self {
        if size > 1 {
            Self::all()
        } else {
            Self::IN_REGION
        }
    }
}

shared! {
    static PARALLEL_LEVELS: [WarpLevel; MAX_WARPS];
}

/// # Safety
/// No lane of the warp will still read or write the level that this one replaces.
pub unsafe fn set(level: WarpLevel) {
    // SAFETY: the caller's promise.
    unsafe { PARALLEL_LEVELS.at(arch::warp()).set(level) }
}

/// Returns the entry of the caller's warp.
pub fn of_warp() -> WarpLevel {
    // SAFETY: the kernel's start set the entry, and the other lanes write only this value.
    let level = unsafe { PARALLEL_LEVELS.at(arch::warp()).get() };
    if level.is_empty() && launch::is_flat_spmd() {
        // Such a kernel enters its region without waiting, so that it pays nothing unless it asks
        // for the level. The asking then holds back lanes that would overwrite the answer.
        // SAFETY: all threads run the same code at level 0.
        unsafe { arch::sync_warp() };
    }
    level
}

/// Counts the regions around the caller.
pub fn level() -> u32 {
    u32::from(of_warp().contains(WarpLevel::IN_REGION)) + nesting::depth()
}

/// Returns true if a region of more than one thread is around the caller.
pub fn is_active() -> bool {
    of_warp().contains(WarpLevel::ACTIVE)
}
