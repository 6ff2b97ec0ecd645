//! AMD GPUs, where the lanes of a warp run in lockstep.

use core::ffi::{CStr, c_void};
use core::sync::atomic::{Ordering, compiler_fence};

use amdgpu_intrinsics as gcn;

use super::{DriverHeap, Gpu, Warp, atomic};
use crate::lane_mask::{LaneMask, Width};

/// Evaluates an expression with a type name bound to the warp's `Width`.
///
/// The final link knows the width and folds the branch, so one archive serves both.
macro_rules! with_width {
    ($width:ident => $body:expr) => {
        if amdgpu_intrinsics::wavefrontsize() == 32 {
            type $width = $crate::lane_mask::Warp32;
            $body
        } else {
            type $width = $crate::lane_mask::Warp64;
            $body
        }
    };
}

/// Keeps items that only a GPU without a driver's heap needs.
macro_rules! without_driver_heap {
    ($($item:item)*) => { $($item)* };
}

pub(crate) use {with_width, without_driver_heap};

/// A barrier instruction orders no memory. Each release pairs with the other warps' acquires.
#[inline(always)]
fn ordered(barrier: impl FnOnce()) {
    atomic::block::release();
    barrier();
    // Emits nothing. Without it OpenMPOpt drops the acquire after an aligned barrier, and on gfx10
    // and later a warp may then read stale data from its own cache.
    gcn::wave_barrier();
    atomic::block::acquire();
}

pub struct Amdgcn;

impl Gpu for Amdgcn {
    const DRIVER_HEAP: Option<DriverHeap> = None;

    fn thread() -> u32 {
        gcn::workitem_id_x()
    }

    fn block_size() -> u32 {
        gcn::workgroup_size_x()
    }

    fn block() -> u32 {
        gcn::workgroup_id_x()
    }

    fn blocks() -> u32 {
        gcn::workgroup_count_x()
    }

    fn is_on_stack(address: *const c_void) -> bool {
        gcn::is_private(address.cast())
    }

    fn clock() -> u64 {
        gcn::steady_counter()
    }

    fn pause() {
        gcn::s_sleep::<1>();
    }

    /// The driver reports the trap. It has no channel for the message.
    #[inline(always)]
    fn fail(_message: &'static CStr) -> ! {
        core::intrinsics::abort()
    }

    unsafe fn sync_block_aligned() {
        /// The instruction is the same, so the build marks this call for OpenMPOpt.
        #[unsafe(link_section = "lanework.aligned")]
        #[inline(never)]
        fn aligned_barrier() {
            gcn::s_barrier();
        }
        ordered(aligned_barrier);
    }

    unsafe fn sync_block() {
        ordered(gcn::s_barrier);
    }

    unsafe fn try_sync_warps(_warps: u32) -> bool {
        false
    }
}

impl<W: Width> Warp<W> for Amdgcn {
    fn active_lanes() -> LaneMask<W> {
        LaneMask::from_wide(gcn::ballot(true))
    }

    unsafe fn ballot(lanes: LaneMask<W>, vote: bool) -> LaneMask<W> {
        LaneMask::from_wide(gcn::ballot(vote)) & lanes
    }

    unsafe fn shuffle(_lanes: LaneMask<W>, word: u32, source: u32) -> u32 {
        // SAFETY: the address, in bytes, wraps around the warp.
        unsafe { gcn::ds_bpermute(source * 4, word) }
    }

    unsafe fn shuffle_down(lanes: LaneMask<W>, word: u32, delta: u32) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { Self::shuffle(lanes, word, Self::thread() % W::LANES + delta) }
    }

    unsafe fn sync_lanes(_lanes: LaneMask<W>) {
        // A warp's accesses take effect in order, so only the compiler needs telling.
        compiler_fence(Ordering::Release);
        gcn::wave_barrier();
        compiler_fence(Ordering::Acquire);
    }
}
