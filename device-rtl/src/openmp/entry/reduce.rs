//! Reductions. AMD code uses the `nvptx` names too.

use core::ffi::c_void;

use crate::abi::{BufferFn, Contributors, Ident, ReduceList, ShuffleFn, TeamRecords};
use crate::arch::{Gpu, Hardware, Warp, in_halves, with_width};
use crate::openmp::reduce;
use crate::openmp::state::team;

/// Returns 1 in the thread that holds the team's result, and 0 elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_nvptx_parallel_reduce_nowait_v2(
    location: *const Ident,
    _size: u64,
    items: *mut c_void,
    shuffle: ShuffleFn,
    _inter_warp_copy: *const c_void,
) -> i32 {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WorkReduction);
    unsafe { reduce::team::reduce(ReduceList { items, shuffle }) }.into()
}

/// Each returns 1 in the thread that holds the league's result, and 0 elsewhere.
macro_rules! teams_reductions {
    ($($name:ident = $reduce:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            location: *const Ident,
            _buffer: *mut c_void,
            count: u32,
            size: u64,
            items: *mut c_void,
            shuffle: ShuffleFn,
            _inter_warp_copy: *const c_void,
            store: BufferFn,
            add_to: BufferFn,
            load: BufferFn,
            add_from: BufferFn,
        ) -> i32 {
            checked!(unsafe { crate::debug::thread::at(location) });
            in_state!(WorkReduction);
            let list = ReduceList { items, shuffle };
            let records = TeamRecords { count, store, add_to, load, add_from };
            unsafe { $reduce(list, records, Contributors::decode(size)) }.into()
        }
    )*};
}

teams_reductions! {
    __kmpc_nvptx_teams_reduce_nowait_v2 = reduce::league::reduce;
    // The plugin calls this in place of the other, inside a region.
    __lanework_teams_reduce_in_region = |list, records, _| reduce::league::reduce_in_region(list, records);
}

/// The compiler only passes the result on to a teams reduction. That finds the launch's buffer by
/// itself, once a barrier has let the threads that need it see where it is.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_reduction_get_fixed_buffer() -> *mut c_void {
    core::ptr::null_mut()
}

/// The compiler passes no mask. Only a `ReduceList` leads here, with all the team's lanes.
#[inline(always)]
unsafe fn shuffle_down_in_team(word: u32, delta: i16) -> u32 {
    with_width!(W => unsafe {
        let lanes = team::lanes::<W>();
        match delta & ReduceList::NEAR {
            0 => Hardware::shuffle_down(lanes, word, delta as u32),
            _ => Hardware::shuffle_near(lanes, word, (delta - ReduceList::NEAR) as u32),
        }
    })
}

/// Returns the warp that a shuffle reads from, unless it stays within the caller's.
#[inline(always)]
fn other_warp(delta: i16) -> Option<u32> {
    let distance = (delta & !ReduceList::ACROSS_WARPS) as u32;
    (delta & ReduceList::ACROSS_WARPS != 0).then(|| Hardware::thread() + distance)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_shuffle_int32(word: u32, delta: i16, _warp_size: i16) -> u32 {
    match other_warp(delta) {
        Some(source) => unsafe { reduce::team::across_warps(word.into(), source) as u32 },
        None => unsafe { shuffle_down_in_team(word, delta) },
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_shuffle_int64(value: u64, delta: i16, _warp_size: i16) -> u64 {
    match other_warp(delta) {
        Some(source) => unsafe { reduce::team::across_warps(value, source) },
        None => in_halves(value, |word| unsafe { shuffle_down_in_team(word, delta) }),
    }
}
