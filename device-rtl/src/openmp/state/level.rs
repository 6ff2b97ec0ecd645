//! The parallel level of each warp, counting the outermost region only.
//!
//! Every lane writes its own warp's entry, all with the same value, so a lane always finds its
//! own write and no warp waits for another. `nesting` adds the regions that single lanes enter.

use bitflags::bitflags;

use super::launch::{self, Mode};
use super::nesting;
use crate::abi::MAX_WARPS;
use crate::arch::{self, Gpu, Hardware, shared};

bitflags! {
    /// A warp's entry. Empty is level 0.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct WarpLevel: u8 {
        /// The warp is at level 1.
        const IN_REGION = 1;
        /// The region has a team: it is not run by the main thread alone.
        const ACTIVE = 0x80;
    }
}

shared! {
    static PARALLEL_LEVELS: [WarpLevel; MAX_WARPS];
    /// Stands for every entry in a converted kernel, whose warps change level only together.
    /// OpenMPOpt can follow a scalar, and then drops it with the barriers that guard it.
    static LEVEL_OF_BLOCK: WarpLevel;
}

/// Sets the level in a converted kernel, and orders all memory across the change.
///
/// # Safety
/// The whole block makes the call.
#[inline(always)]
pub unsafe fn set_for_block(level: WarpLevel) {
    // SAFETY: the barriers keep all reads away from the write.
    unsafe {
        Hardware::sync_shared_aligned();
        if Hardware::thread() == 0 {
            LEVEL_OF_BLOCK.set(level);
        }
        Hardware::sync_block_aligned();
        core::hint::assert_unchecked(LEVEL_OF_BLOCK.get() == level);
    }
}

/// # Safety
/// No lane of the warp will still read or write the level that this one replaces, and those that
/// make the call together pass the same level.
pub unsafe fn set(level: WarpLevel) {
    // SAFETY: the caller's promise.
    unsafe { PARALLEL_LEVELS.at(arch::warp()).set_with_warp(level) }
}

/// Returns the entry of the caller's warp.
pub fn of_warp() -> WarpLevel {
    if launch::mode() == Mode::Converted {
        // SAFETY: `set_for_block` orders its write before this.
        return unsafe { LEVEL_OF_BLOCK.get() };
    }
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
    u32::from(!of_warp().is_empty()) + nesting::depth()
}

/// Returns true if the outermost region around the caller has a team.
pub fn has_team() -> bool {
    of_warp().contains(WarpLevel::ACTIVE)
}

/// Returns true if the caller runs its block's initial task, in the code of the user.
pub fn is_initial_task() -> bool {
    launch::mode() != Mode::Spmd && of_warp().is_empty()
}
