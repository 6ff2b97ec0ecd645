//! The kernel language of `ompx.h`, and dynamic shared memory. None of it needs the block's state.
//!
//! A dimension is 0, 1 or 2.

use core::ffi::c_void;

use super::lanes::lanework_shuffle_32;
use crate::arch::{self, Gpu, Hardware, in_halves};

#[unsafe(no_mangle)]
pub extern "C" fn ompx_thread_id(dimension: i32) -> u32 {
    along(dimension, Hardware::grid().thread)
}

#[unsafe(no_mangle)]
pub extern "C" fn ompx_block_dim(dimension: i32) -> u32 {
    along(dimension, Hardware::grid().block_size)
}

#[unsafe(no_mangle)]
pub extern "C" fn ompx_block_id(dimension: i32) -> u32 {
    along(dimension, Hardware::grid().block)
}

#[unsafe(no_mangle)]
pub extern "C" fn ompx_grid_dim(dimension: i32) -> u32 {
    along(dimension, Hardware::grid().blocks)
}

fn along(dimension: i32, [x, y, z]: [u32; 3]) -> u32 {
    match dimension {
        0 => x,
        1 => y,
        _ => z,
    }
}

/// A barrier gives every ordering among the threads that it waits for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_sync_block(_ordering: i32) {
    unsafe { Hardware::sync_block_aligned() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_sync_block_acq_rel() {
    unsafe { Hardware::sync_block_aligned() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_sync_block_divergent(_ordering: i32) {
    unsafe { Hardware::sync_block() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_ballot_sync(lanes: u64, vote: i32) -> u64 {
    unsafe { super::lanes::lanework_ballot(lanes, vote) }
}

/// The warp is cut into groups of `width` lanes. A lane that would reach past its own keeps `word`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_shfl_down_sync_i(
    lanes: u64,
    word: u32,
    delta: u32,
    width: u32,
) -> u32 {
    let (lane, last) = (
        Hardware::lane(),
        width.min(arch::warp_size()).wrapping_sub(1),
    );
    let source = if delta <= last - (lane & last) {
        lane + delta
    } else {
        lane
    };
    unsafe { lanework_shuffle_32(lanes, word, source) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_shfl_down_sync_f(
    lanes: u64,
    value: f32,
    delta: u32,
    width: u32,
) -> f32 {
    f32::from_bits(unsafe { ompx_shfl_down_sync_i(lanes, value.to_bits(), delta, width) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_shfl_down_sync_l(
    lanes: u64,
    value: u64,
    delta: u32,
    width: u32,
) -> u64 {
    in_halves(value, |word| unsafe {
        ompx_shfl_down_sync_i(lanes, word, delta, width)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_shfl_down_sync_d(
    lanes: u64,
    value: f64,
    delta: u32,
    width: u32,
) -> f64 {
    f64::from_bits(unsafe { ompx_shfl_down_sync_l(lanes, value.to_bits(), delta, width) })
}

/// Returns the memory that `ompx_dyn_cgroup_mem` or `LIBOMPTARGET_SHARED_MEMORY_SIZE` asked for.
#[unsafe(no_mangle)]
pub extern "C" fn llvm_omp_target_dynamic_shared_alloc() -> *mut c_void {
    arch::dynamic_shared()
}

#[unsafe(no_mangle)]
pub extern "C" fn llvm_omp_get_dynamic_shared() -> *mut c_void {
    arch::dynamic_shared()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_get_dynamic_shared() -> *mut c_void {
    arch::dynamic_shared()
}
