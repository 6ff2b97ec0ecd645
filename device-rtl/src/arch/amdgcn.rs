//! AMD GPUs, where the lanes of a warp run in lockstep.

use core::ffi::{c_char, c_void};
use core::sync::atomic::{Ordering, compiler_fence};

use amdgpu_intrinsics as gcn;

use super::{Console, DriverHeap, Gpu, Grid, Warp, atomic, facts, rpc};
use crate::abi::facts::Facts;
use crate::abi::rpc::Stream;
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

/// Keeps items that only a GPU needs whose driver has no `malloc` and `vprintf`.
macro_rules! without_driver_library {
    ($($item:item)*) => { $($item)* };
}

pub(crate) use {with_width, without_driver_library};

/// A barrier instruction orders no memory. Each release pairs with the other warps' acquires.
#[inline(always)]
fn ordered(barrier: impl FnOnce()) {
    atomic::block::release();
    barrier();
    atomic::block::acquire();
}

/// How a function returns a `float _Complex`.
pub type FloatPair = [u32; 2];

pub fn float_pair(real: f32, imaginary: f32) -> FloatPair {
    [real.to_bits(), imaginary.to_bits()]
}

/// Returns how many low bits of a work-item's number are no part of its thread's.
fn idle_lane_bits() -> u32 {
    match Amdgcn::has_one_thread_a_warp() {
        true => super::warp_size().trailing_zeros(),
        false => 0,
    }
}

fn threads_among(work_items: u32) -> u32 {
    (work_items + (1 << idle_lane_bits()) - 1) >> idle_lane_bits()
}

/// For gfx1100 to gfx1102, LLVM 22 does not finish selecting the instructions of blocks that come
/// after one that ends in a trap, and crashes on them. Here there are none.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn trap() -> ! {
    core::intrinsics::abort()
}

pub struct Amdgcn;

impl Gpu for Amdgcn {
    const DRIVER_HEAP: Option<DriverHeap> = None;
    const LOCKSTEP: bool = true;
    const HAS_RELEASING_STORE: bool = false;
    const CLOCK_COUNTS_BY_ONE: bool = true;

    fn has_one_thread_a_warp() -> bool {
        facts::has(Facts::WAITS)
    }

    fn thread() -> u32 {
        gcn::workitem_id_x() >> idle_lane_bits()
    }

    fn block_size() -> u32 {
        threads_among(gcn::workgroup_size(0))
    }

    fn block() -> u32 {
        gcn::workgroup_id_x()
    }

    fn blocks() -> u32 {
        gcn::workgroup_count(0)
    }

    #[inline(always)]
    fn grid() -> Grid {
        Grid {
            thread: [
                gcn::workitem_id_x(),
                gcn::workitem_id_y(),
                gcn::workitem_id_z(),
            ],
            block_size: [
                gcn::workgroup_size(0),
                gcn::workgroup_size(1),
                gcn::workgroup_size(2),
            ],
            block: [
                gcn::workgroup_id_x(),
                gcn::workgroup_id_y(),
                gcn::workgroup_id_z(),
            ],
            blocks: [
                gcn::workgroup_count(0),
                gcn::workgroup_count(1),
                gcn::workgroup_count(2),
            ],
        }
    }

    fn launch() -> u64 {
        gcn::dispatch_packet()
    }

    fn lane() -> u32 {
        with_width!(W => match (W::LANES, gcn::mbcnt_lo(u32::MAX, 0)) {
            (32, low) => low,
            (_, low) => gcn::mbcnt_hi(u32::MAX, low),
        })
    }

    fn is_on_stack(address: *const c_void) -> bool {
        gcn::is_private(address.cast())
    }

    fn clock() -> u64 {
        gcn::steady_counter()
    }

    #[inline(always)]
    fn complete_fence() {
        gcn::s_waitcnt(0);
    }

    #[inline(always)]
    fn keep_here(word: u32) -> u32 {
        /// `quad_perm:[0,1,2,3]`
        const OWN_LANE: u32 = 0xe4;
        // SAFETY: each lane reads itself.
        unsafe { gcn::update_dpp::<OWN_LANE, 0xf, 0xf, true>(0, word) }
    }

    fn pause() {
        gcn::s_sleep::<1>();
    }

    #[inline(always)]
    fn trap() -> ! {
        trap()
    }

    unsafe fn sync_block_aligned() {
        ordered(gcn::s_barrier);
    }

    unsafe fn sync_block() {
        ordered(gcn::s_barrier);
    }

    unsafe fn try_sync_warps(_warps: u32) -> bool {
        false
    }
}

impl Console for Amdgcn {
    #[inline(always)]
    fn can_stop_cheaply() -> bool {
        /// The compiler's definition replaces this one, which serves under `-nogpulib`.
        #[unsafe(no_mangle)]
        static mut __omp_rtl_debug_kind: u32 = 0;
        // SAFETY: nothing writes it.
        let debug_kind = unsafe { __omp_rtl_debug_kind };
        debug_kind != 0
            || facts::has(Facts::UNOPTIMIZED | Facts::STOPS)
            || cfg!(feature = "checked")
    }

    unsafe fn print(stream: Stream, format: *const c_char, arguments: *const c_void) -> i32 {
        // SAFETY: the caller's promise.
        unsafe { rpc::print(stream, format, arguments) }
    }

    fn flush(stream: Stream) -> i32 {
        rpc::flush(stream)
    }

    #[inline(always)]
    unsafe fn stop(message: *const c_char) -> ! {
        // SAFETY: the caller's promise.
        unsafe { rpc::stop(message) }
    }

    unsafe fn fail_assertion(
        condition: *const c_char,
        file: *const c_char,
        line: u32,
        function: *const c_char,
    ) -> ! {
        let format = c"%s:%lu: %s: Assertion `%s' failed.\n".as_ptr();
        let arguments = [file as u64, line.into(), function as u64, condition as u64];
        // SAFETY: the arguments are those that the format names.
        rpc::stop_after(|| unsafe {
            rpc::print(Stream::ERROR, format, arguments.as_ptr().cast());
        })
    }
}

impl<W: Width> Warp<W> for Amdgcn {
    fn active_lanes() -> LaneMask<W> {
        LaneMask::from_wide(gcn::ballot(true))
    }

    fn rank(lanes: LaneMask<W>) -> u32 {
        let wide = lanes.to_wide();
        match (W::LANES, gcn::mbcnt_lo(wide as u32, 0)) {
            (32, low) => low,
            (_, low) => gcn::mbcnt_hi((wide >> 32) as u32, low),
        }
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

    unsafe fn shuffle_first(_lanes: LaneMask<W>, word: u32) -> u32 {
        gcn::readfirstlane_u32(word)
    }

    unsafe fn shuffle_near(_lanes: LaneMask<W>, word: u32, delta: u32) -> u32 {
        /// `row_ror:16 - delta`: a modifier on a move, with no trip through shared memory.
        const ROTATE: u32 = 0x130;
        // SAFETY: every GPU from gfx900 has these rotations.
        unsafe {
            match delta {
                1 => gcn::update_dpp::<{ ROTATE - 1 }, 0xf, 0xf, true>(0, word),
                2 => gcn::update_dpp::<{ ROTATE - 2 }, 0xf, 0xf, true>(0, word),
                4 => gcn::update_dpp::<{ ROTATE - 4 }, 0xf, 0xf, true>(0, word),
                _ => gcn::update_dpp::<{ ROTATE - 8 }, 0xf, 0xf, true>(0, word),
            }
        }
    }

    unsafe fn sync_lanes(_lanes: LaneMask<W>) {
        // A warp's accesses take effect in order, so only the compiler needs telling.
        compiler_fence(Ordering::Release);
        gcn::wave_barrier();
        compiler_fence(Ordering::Acquire);
    }
}
