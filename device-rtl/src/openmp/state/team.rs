//! The team of the outermost region: the block's first threads, numbered as in the hardware.

use super::member::Member;
use super::{launch, level, nesting};
use crate::abi::MAX_WARPS;
use crate::abi::facts::Facts;
use crate::arch::{self, Gpu, Hardware, Warp, facts, shared, with_width};
use crate::lane_mask::{LaneMask, Width};

shared! {
    /// For each warp, the team's size, or 0 if it is the block's.
    static NARROWED_SIZES: [u16; MAX_WARPS];
}

/// Returns false if every team of this kernel is its whole block.
pub fn may_narrow() -> bool {
    facts::has(Facts::NARROWS)
}

/// Says that the team is only `size` threads of the block or, with 0, all of them.
///
/// # Safety
/// No lane of the warp will still read or write the size that this one replaces.
pub unsafe fn narrow(size: u32) {
    if may_narrow() {
        // SAFETY: the lanes that write at the same time have the same size.
        unsafe { NARROWED_SIZES.at(arch::warp()).set_with_warp(size as u16) }
    }
}

/// Returns the size of the active team, unless it is the whole block.
pub fn partial_size() -> Option<u32> {
    // SAFETY: the kernel's start or, for a worker, its region's set the entry. The other lanes
    // write only this value.
    let size = may_narrow().then(|| unsafe { NARROWED_SIZES.at(arch::warp()).get_in_place() })?;
    (size != 0).then_some(size.into())
}

/// Returns the size of the active team.
pub fn size() -> u32 {
    partial_size().unwrap_or_else(Hardware::block_size)
}

/// Returns the active team's lanes in the caller's warp. It may name lanes past the block's end.
pub fn lanes<W: Width>() -> LaneMask<W> {
    partial_size().map_or(LaneMask::all(), |size| {
        LaneMask::lowest(arch::lanes_among(size))
    })
}

/// Waits for the active team's lanes in the caller's warp.
///
/// # Safety
/// They all make the call.
pub unsafe fn sync_warp() {
    // SAFETY: the caller's promise.
    with_width!(W => unsafe { Hardware::sync_lanes(lanes::<W>()) })
}

fn member_if(in_team: bool) -> Member {
    if !in_team {
        return Member::ALONE;
    }
    let (id, count) = (Hardware::thread(), size());
    // SAFETY: the host keeps to the bound. LLVM does not learn it from the kernel's attributes.
    unsafe { core::hint::assert_unchecked(id < launch::most_threads()) };
    // Unless the place is known, two paths of `binds` lead here.
    let id = facts::place().map_or_else(|| Hardware::keep_here(id), |_| id);
    Member { id, count }
}

/// Returns the caller's place in the team at level 1.
pub fn outermost() -> Member {
    member_if(level::has_team())
}

/// Returns true if a construct that the caller meets binds to the team at level 1, and not to the
/// caller alone.
pub fn binds() -> bool {
    !nesting::is_nested() && level::has_team()
}

/// Returns the caller's place among the threads that share a construct with it.
pub fn member() -> Member {
    member_if(binds())
}

/// Returns the place of the caller's block in the league.
pub fn in_league() -> Member {
    Member {
        id: launch::team(),
        count: Hardware::blocks(),
    }
}
