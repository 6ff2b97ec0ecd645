//! The operations behind `lanework.h`. In C a mask has 64 bits at either width.
//!
//! A function that takes `lanes` must be called by exactly those lanes, with the same mask.

use crate::arch::{self, Gpu, Hardware, Warp, in_halves, with_width};
use crate::common::turns;
use crate::lane_mask::LaneMask;
use crate::openmp::reduce::warp;
use crate::openmp::sync::lockstep;

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_warp_active_thread_mask() -> u64 {
    with_width!(W => <Hardware as Warp<W>>::active_lanes().to_wide())
}

/// clang calls this after each lane's turn in a `critical` construct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_syncwarp(lanes: u64) {
    turns::end_turn(LaneMask(lanes));
    with_width!(W => unsafe { Hardware::sync_lanes(LaneMask::<W>::from_wide(lanes)) })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_yield() {
    lockstep::pause_for_thread();
}

/// Never called. A link names it with `-u`, and the plugin then takes every kernel for one that waits.
#[unsafe(no_mangle)]
pub extern "C" fn lanework_safesync() {}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_active_lanes() -> u64 {
    __kmpc_warp_active_thread_mask()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_sync_lanes(lanes: u64) {
    // In lockstep, no other lane can come.
    let here = arch::active_lanes().0;
    unsafe {
        __kmpc_syncwarp(if Hardware::LOCKSTEP {
            lanes & here
        } else {
            lanes
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_warp_size() -> u32 {
    arch::warp_size()
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_lane() -> u32 {
    Hardware::lane()
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_lanes_below() -> u64 {
    with_width!(W => LaneMask::<W>::below(Hardware::lane()).to_wide())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_lanes_above() -> u64 {
    with_width!(W => LaneMask::<W>::above(Hardware::lane()).to_wide())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_ballot(lanes: u64, vote: i32) -> u64 {
    with_width!(W => unsafe { Hardware::ballot(LaneMask::<W>::from_wide(lanes), vote != 0) }.to_wide())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_shuffle_32(lanes: u64, word: u32, source: u32) -> u32 {
    with_width!(W => unsafe { Hardware::shuffle(LaneMask::<W>::from_wide(lanes), word, source) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_shuffle_64(lanes: u64, value: u64, source: u32) -> u64 {
    in_halves(value, |word| unsafe {
        lanework_shuffle_32(lanes, word, source)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_shuffle_down_32(lanes: u64, word: u32, delta: u32) -> u32 {
    // The GPU's own way down counts on blocks of one dimension.
    unsafe { lanework_shuffle_32(lanes, word, (Hardware::lane() + delta) % arch::warp_size()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_shuffle_down_64(lanes: u64, value: u64, delta: u32) -> u64 {
    in_halves(value, |word| unsafe {
        lanework_shuffle_down_32(lanes, word, delta)
    })
}

/// Returns the values of `lanes` combined, in the first of them; something unspecified elsewhere.
#[inline(always)]
pub unsafe fn reduce<T: Copy>(
    lanes: u64,
    mut value: T,
    shuffle_down: impl Fn(T, u32) -> T,
    combine: impl Fn(T, T) -> T,
) -> T {
    let mut absorb = |delta| {
        let other = shuffle_down(value, delta);
        if delta != 0 {
            value = combine(value, other);
        }
    };
    with_width!(W => unsafe { warp::any(LaneMask::<W>::from_wide(lanes), &mut absorb) });
    value
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_reduce_32(
    lanes: u64,
    word: u32,
    combine: extern "C" fn(u32, u32) -> u32,
) -> u32 {
    let down = |word, delta| unsafe { lanework_shuffle_down_32(lanes, word, delta) };
    unsafe { reduce(lanes, word, down, |a, b| combine(a, b)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_reduce_64(
    lanes: u64,
    value: u64,
    combine: extern "C" fn(u64, u64) -> u64,
) -> u64 {
    let down = |value, delta| unsafe { lanework_shuffle_down_64(lanes, value, delta) };
    unsafe { reduce(lanes, value, down, |a, b| combine(a, b)) }
}
