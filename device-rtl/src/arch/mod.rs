//! Everything that differs between GPUs. No other module names a vendor or an intrinsic.

pub mod atomic;
pub mod facts;
pub mod host;
mod peers;
mod shared;

#[cfg(target_arch = "amdgpu")]
mod amdgcn;
#[cfg(target_arch = "nvptx64")]
mod nvptx;
#[cfg(target_arch = "amdgpu")]
mod rpc;

use core::ffi::{c_char, c_void};

#[cfg(target_arch = "amdgpu")]
pub(crate) use amdgcn::{
    Amdgcn as Hardware, FloatPair, float_pair, with_width, without_driver_library,
};
#[cfg(target_arch = "nvptx64")]
pub(crate) use nvptx::{
    FloatPair, Nvptx as Hardware, float_pair, with_width, without_driver_library,
};
pub(crate) use peers::{Lanes, Peers};
pub(crate) use shared::{Global, Shared, dynamic_shared, global, shared};

use crate::abi::rpc::Stream;
use crate::lane_mask::{LaneMask, Width};

/// The `malloc` and `free` of a driver.
pub struct DriverHeap {
    pub allocate: unsafe extern "C" fn(usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(*mut c_void),
}

/// The caller's place and the launch's shape, along x, y and z.
pub struct Grid {
    pub thread: [u32; 3],
    pub block_size: [u32; 3],
    pub block: [u32; 3],
    pub blocks: [u32; 3],
}

/// What portable code may ask of a GPU. Except in bare kernels, grids and blocks extend along x alone.
///
/// A barrier orders memory among the threads that it waits for. It never waits for a thread that
/// has left the kernel.
pub trait Gpu {
    const DRIVER_HEAP: Option<DriverHeap>;

    /// True if a lane that waits keeps the other lanes of its warp from running.
    const LOCKSTEP: bool;

    /// True if one instruction can store with a release, and then needs no `complete_fence`.
    const HAS_RELEASING_STORE: bool;

    /// True if `clock` takes every value in turn. Otherwise it moves in steps that differ by model.
    const CLOCK_COUNTS_BY_ONE: bool;

    /// Returns true if only lane 0 of each warp is a thread in this kernel, and the others leave at
    /// its start. That is how threads in lockstep can wait for each other, as they do for locks.
    fn has_one_thread_a_warp() -> bool {
        false
    }

    /// Returns the caller's place among the threads of its block.
    fn thread() -> u32;
    fn block_size() -> u32;
    fn block() -> u32;
    fn blocks() -> u32;

    fn grid() -> Grid;

    /// Returns a number that no other running launch has, and that a debugger knows too.
    fn launch() -> u64;

    /// Returns the caller's place in its warp, whatever the shape of the block.
    fn lane() -> u32;

    /// Moves a 64-bit value with a shuffle of words.
    #[inline(always)]
    fn in_halves(value: u64, shuffle: impl Fn(u32) -> u32) -> u64 {
        u64::from(shuffle(value as u32)) | u64::from(shuffle((value >> 32) as u32)) << 32
    }

    /// Returns true for an address on a stack, which means the stack of whoever uses it.
    fn is_on_stack(address: *const c_void) -> bool;

    /// Reads the clock whose frequency is in the device environment.
    fn clock() -> u64;

    /// Waits for the warp's accesses. It goes with each fence that is wider than the block, and
    /// mostly merges with the fence's own wait. AMD's back end has two faults without it:
    ///
    /// - After a release, gfx942 may not wait for the cache to be written back.
    /// - After an acquire, a load may go through the scalar cache, which no fence invalidates.
    #[inline(always)]
    fn complete_fence() {}

    /// Returns `word`, from an instruction that stays in its block. AMD's back end hoists a free one
    /// from a block that two paths lead to, and then loses its value on one of them.
    #[inline(always)]
    fn keep_here(word: u32) -> u32 {
        word
    }

    /// Lets other warps run for a moment, in a loop that waits for one of them.
    fn pause();

    /// As `pause`, in a wait that may be long. It also gives way to the rest of the warp.
    fn rest() {
        Self::pause();
    }

    /// Stops the kernel without a message.
    #[inline(always)]
    fn trap() -> ! {
        core::intrinsics::abort()
    }

    /// Waits for the block.
    ///
    /// # Safety
    /// Every thread of the block makes this very call.
    unsafe fn sync_block_aligned();

    /// Waits for the block.
    ///
    /// # Safety
    /// Every warp of the block makes such a call, with all its live lanes at the same one.
    unsafe fn sync_block();

    /// Waits for the block's first `warps` warps. Returns false at once if the GPU cannot.
    ///
    /// # Safety
    /// Every lane of those warps makes such a call.
    unsafe fn try_sync_warps(warps: u32) -> bool;
}

/// How text reaches the user. Each unsafe function needs strings that end in NUL.
///
/// The libraries call this through `common::console`.
pub trait Console {
    /// Returns false if a call of `stop` would cost the program a host thread that polls.
    fn can_stop_cheaply() -> bool;

    /// As `vfprintf`.
    unsafe fn print(stream: Stream, format: *const c_char, arguments: *const c_void) -> i32;

    /// As `fflush`.
    fn flush(stream: Stream) -> i32;

    /// Prints `message` and stops the kernel.
    unsafe fn stop(message: *const c_char) -> !;

    /// As `__assert_fail`.
    unsafe fn fail_assertion(
        condition: *const c_char,
        file: *const c_char,
        line: u32,
        function: *const c_char,
    ) -> !;
}

/// What the lanes of a warp of width `W` can do together.
///
/// Each unsafe function needs the caller to be in `lanes`, and every live lane in it to make the
/// same call with the same mask.
pub trait Warp<W: Width> {
    /// Returns lanes that are executing this call together; the caller is one of them.
    fn active_lanes() -> LaneMask<W>;

    /// Counts those of `lanes` that are below the caller.
    fn rank(lanes: LaneMask<W>) -> u32 {
        lanes.rank(lane())
    }

    /// Returns those of `lanes` whose `vote` is true.
    unsafe fn ballot(lanes: LaneMask<W>, vote: bool) -> LaneMask<W>;

    /// Returns `word` as `source` holds it. The result is unspecified if that is not in `lanes`.
    unsafe fn shuffle(lanes: LaneMask<W>, word: u32, source: u32) -> u32;

    /// As `shuffle`, from the lane `delta` above the caller.
    unsafe fn shuffle_down(lanes: LaneMask<W>, word: u32, delta: u32) -> u32;

    /// As `shuffle`, from the first of `lanes`, which are exactly the active ones.
    unsafe fn shuffle_first(lanes: LaneMask<W>, word: u32) -> u32;

    /// As `shuffle_down`, by 1, 2, 4 or 8 and within an aligned group of 16 lanes. A lane that
    /// would reach past its group gets the word of some other lane.
    unsafe fn shuffle_near(lanes: LaneMask<W>, word: u32, delta: u32) -> u32;

    /// Waits for `lanes`, and orders memory among them.
    unsafe fn sync_lanes(lanes: LaneMask<W>);
}

/// Moves a 64-bit value with a shuffle of words.
#[inline(always)]
pub fn in_halves(value: u64, shuffle: impl Fn(u32) -> u32) -> u64 {
    Hardware::in_halves(value, shuffle)
}

pub fn warp_size() -> u32 {
    with_width!(W => W::LANES)
}

/// Returns lanes that are executing this call together.
#[inline(always)]
pub fn active_lanes() -> Lanes {
    LaneMask(with_width!(W => <Hardware as Warp<W>>::active_lanes().to_wide()))
}

pub fn threads_per_warp() -> u32 {
    match Hardware::has_one_thread_a_warp() {
        true => 1,
        false => warp_size(),
    }
}

/// Returns the caller's place in its warp.
pub fn lane() -> u32 {
    Hardware::thread() & (threads_per_warp() - 1)
}

/// Returns the place of the caller's warp in its block.
pub fn warp() -> u32 {
    Hardware::thread() >> threads_per_warp().trailing_zeros()
}

/// Returns how many warps the first `threads` threads of a block are in.
pub fn warps_for(threads: u32) -> u32 {
    (threads + threads_per_warp() - 1) >> threads_per_warp().trailing_zeros()
}

/// Returns how many of the block's first `threads` threads are in the caller's warp.
pub fn lanes_among(threads: u32) -> u32 {
    let below = Hardware::thread() - lane();
    threads.saturating_sub(below).min(threads_per_warp())
}

/// Waits for the caller's warp.
///
/// # Safety
/// Every live lane of the warp makes the call.
pub unsafe fn sync_warp() {
    // SAFETY: the caller's promise.
    with_width!(W => unsafe { Hardware::sync_lanes(LaneMask::<W>::all()) })
}

/// Waits for those of the block's first `threads` threads that are in the caller's warp.
///
/// # Safety
/// They all make the call.
pub unsafe fn sync_warp_among(threads: u32) {
    // SAFETY: the caller's promise.
    with_width!(W => unsafe { Hardware::sync_lanes(LaneMask::<W>::lowest(lanes_among(threads))) })
}
