//! NVIDIA GPUs from sm_70, where the lanes of a warp are scheduled independently.

use core::ffi::{c_char, c_void};

use nvptx_builtins as ptx;

use super::{Console, DriverHeap, Gpu, Grid, Warp};
use crate::abi::rpc::Stream;
use crate::lane_mask::{LaneMask, Warp32, Width};

/// Evaluates an expression with a type name bound to the warp's `Width`.
macro_rules! with_width {
    ($width:ident => $body:expr) => {{
        type $width = $crate::lane_mask::Warp32;
        $body
    }};
}

/// Drops items that only a GPU needs whose driver has no `malloc` and `vprintf`.
macro_rules! without_driver_library {
    ($($item:item)*) => {};
}

pub(crate) use {with_width, without_driver_library};

const BLOCK_BARRIER: u32 = 0;
const TEAM_BARRIER: u32 = 1;
const LAST_LANE: u32 = Warp32::LANES - 1;

/// Asks the host for a stack. The plugin puts the image's own need in its place.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.exported")]
static mut __lanework_stack_of_16384: u8 = 0;

/// How a function returns a `float _Complex`.
pub type FloatPair = (f32, f32);

pub fn float_pair(real: f32, imaginary: f32) -> FloatPair {
    (real, imaginary)
}

pub struct Nvptx;

impl Gpu for Nvptx {
    const DRIVER_HEAP: Option<DriverHeap> = Some(DriverHeap {
        allocate: ptx::malloc,
        free: ptx::free,
    });
    const LOCKSTEP: bool = false;
    const HAS_RELEASING_STORE: bool = true;
    const CLOCK_COUNTS_BY_ONE: bool = false;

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

    #[inline(always)]
    fn grid() -> Grid {
        // SAFETY: reads registers.
        unsafe {
            Grid {
                thread: [
                    ptx::_thread_idx_x(),
                    ptx::_thread_idx_y(),
                    ptx::_thread_idx_z(),
                ],
                block_size: [
                    ptx::_block_dim_x(),
                    ptx::_block_dim_y(),
                    ptx::_block_dim_z(),
                ],
                block: [
                    ptx::_block_idx_x(),
                    ptx::_block_idx_y(),
                    ptx::_block_idx_z(),
                ],
                blocks: [ptx::_grid_dim_x(), ptx::_grid_dim_y(), ptx::_grid_dim_z()],
            }
        }
    }

    fn launch() -> u64 {
        ptx::gridid().into()
    }

    fn lane() -> u32 {
        ptx::laneid()
    }

    #[inline(always)]
    fn in_halves(value: u64, shuffle: impl Fn(u32) -> u32) -> u64 {
        let (low, high) = ptx::unpack_b64(value);
        ptx::pack_b64(shuffle(low), shuffle(high))
    }

    fn is_on_stack(address: *const c_void) -> bool {
        ptx::isspacep_local(address.cast())
    }

    fn clock() -> u64 {
        ptx::globaltimer()
    }

    fn pause() {}

    fn rest() {
        ptx::nanosleep(100);
    }

    #[inline(always)]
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

impl Console for Nvptx {
    #[inline(always)]
    fn can_stop_cheaply() -> bool {
        true
    }

    /// The driver has one buffer, which it copies to standard output when the host waits.
    unsafe fn print(_stream: Stream, format: *const c_char, arguments: *const c_void) -> i32 {
        // SAFETY: the caller's promise.
        unsafe { ptx::vprintf(format.cast(), arguments) }
    }

    /// The text is already with the driver.
    fn flush(_stream: Stream) -> i32 {
        0
    }

    #[inline(always)]
    unsafe fn stop(message: *const c_char) -> ! {
        let name = c"Lanework".as_ptr();
        // SAFETY: the strings end in NUL. Unlike that of `printf`, this text survives the trap.
        unsafe { Self::fail_assertion(message, name, 0, name) }
    }

    #[inline(always)]
    unsafe fn fail_assertion(
        condition: *const c_char,
        file: *const c_char,
        line: u32,
        function: *const c_char,
    ) -> ! {
        // SAFETY: the caller's promise.
        unsafe {
            ptx::__assert_fail(condition.cast(), file.cast(), line, function.cast());
            ptx::trap()
        }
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

    unsafe fn shuffle_first(lanes: LaneMask<Warp32>, word: u32) -> u32 {
        // SAFETY: the caller's promise, by which `lanes` is not empty.
        unsafe { Self::shuffle(lanes, word, lanes.first().unwrap_unchecked()) }
    }

    unsafe fn shuffle_near(lanes: LaneMask<Warp32>, word: u32, delta: u32) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { Self::shuffle_down(lanes, word, delta) }
    }

    unsafe fn sync_lanes(lanes: LaneMask<Warp32>) {
        // SAFETY: the caller's promise.
        unsafe { ptx::bar_warp_sync(lanes.0) }
    }
}
