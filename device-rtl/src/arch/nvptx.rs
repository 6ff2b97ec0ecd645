//! NVIDIA GPUs from sm_70, where the lanes of a warp are scheduled independently.

use core::ffi::{CStr, c_void};

use nvptx_builtins as ptx;

use super::{DriverHeap, Gpu, Warp};
use crate::lane_mask::{LaneMask, Warp32, Width};

/// Evaluates an expression with a type name bound to the warp's `Width`.
macro_rules! with_width {
    ($width:ident => $body:expr) => {{
        type $width = $crate::lane_mask::Warp32;
        $body
    }};
}

/// Drops items that only a GPU without a driver's heap needs.
macro_rules! without_driver_heap {
    ($($item:item)*) => {};
}

pub(crate) use {with_width, without_driver_heap};

const BLOCK_BARRIER: u32 = 0;
const TEAM_BARRIER: u32 = 1;
const LAST_LANE: u32 = Warp32::LANES - 1;

pub struct Nvptx;

impl Gpu for Nvptx {
    const DRIVER_HEAP: Option<DriverHeap> = Some(DriverHeap {
        allocate: ptx::malloc,
        free: ptx::free,
    });

    fn thread() -> u32 {
        // SAFETY: reads a register.
        unsafe { ptx::_thread_idx_x() }
    }

    fn block_size() -> u32 {
        // SAFETY: reads a register.
        unsafe { ptx::_block_dim_x() }
    }

    fn block() -> u32 {
        // SAFETY: reads a register.
        unsafe { ptx::_block_idx_x() }
    }

    fn blocks() -> u32 {
        // SAFETY: reads a register.
        unsafe { ptx::_grid_dim_x() }
    }

    fn is_on_stack(address: *const c_void) -> bool {
        ptx::isspacep_local(address.cast())
    }

    fn clock() -> u64 {
        ptx::globaltimer()
    }

    fn pause() {}

    #[inline(always)]
    fn fail(message: &'static CStr) -> ! {
        let name = c"Lanework".as_ptr().cast();
        // SAFETY: the strings end in NUL. Unlike that of `printf`, this text survives the trap.
        unsafe {
            ptx::__assert_fail(message.as_ptr().cast(), name, 0, name);
            ptx::trap()
        }
    }

    unsafe fn sync_block_aligned() {
        // SAFETY: the caller's promise.
        unsafe { ptx::_syncthreads() }
    }

    unsafe fn sync_block() {
        // SAFETY: the caller's promise.
        unsafe { ptx::barrier_sync(BLOCK_BARRIER) }
    }

    unsafe fn try_sync_warps(warps: u32) -> bool {
        // SAFETY: the caller's promise. Other warps wait at `BLOCK_BARRIER`.
        unsafe { ptx::barrier_sync_count(TEAM_BARRIER, warps * Warp32::LANES) };
        true
    }
}

impl Warp<Warp32> for Nvptx {
    fn active_lanes() -> LaneMask<Warp32> {
        LaneMask(ptx::activemask())
    }

    unsafe fn ballot(lanes: LaneMask<Warp32>, vote: bool) -> LaneMask<Warp32> {
        // SAFETY: the caller's promise.
        LaneMask(unsafe { ptx::vote_ballot_sync(lanes.0, vote) })
    }

    unsafe fn shuffle(lanes: LaneMask<Warp32>, word: u32, source: u32) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { ptx::shfl_sync_idx(lanes.0, word, source, LAST_LANE) }
    }

    unsafe fn shuffle_down(lanes: LaneMask<Warp32>, word: u32, delta: u32) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { ptx::shfl_sync_down(lanes.0, word, delta, LAST_LANE) }
    }

    unsafe fn sync_lanes(lanes: LaneMask<Warp32>) {
        // SAFETY: the caller's promise.
        unsafe { ptx::bar_warp_sync(lanes.0) }
    }
}
