//! Reductions: the compiler's calls, and those that the plugin makes of them. AMD code uses the
//! `nvptx` names too.

use core::ffi::c_void;

use crate::abi::{
    BufferFn, CombineFn, FetchFn, FoldFn, Ident, MoveFn, Record, ReduceFlags, ReduceList, Scan,
    Shuffle, ShuffleFn, TeamArray, TeamRecords,
};
use crate::arch::in_halves;
use crate::openmp::reduce::items::TeamsList;
use crate::openmp::reduce::{array, league, scan, team, turns};

/// Returns 1 in the thread that holds the team's result, and 0 elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_nvptx_parallel_reduce_nowait_v2(
    location: *const Ident,
    flags: ReduceFlags,
    items: *mut c_void,
    shuffle: ShuffleFn,
    _inter_warp_copy: *const c_void,
) -> i32 {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WorkReduction);
    // A list's words pass through shared memory between barriers of their own.
    let flags = flags | ReduceFlags::BARRIER_FOLLOWS;
    unsafe { team::reduce(ReduceList { items, shuffle }, flags) }.into()
}

/// Returns 1 in the thread that holds the league's result, and 0 elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_nvptx_teams_reduce_nowait_v2(
    location: *const Ident,
    _buffer: *mut c_void,
    count: u32,
    flags: ReduceFlags,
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
    let records = TeamRecords {
        count,
        store,
        add_to,
        load,
        add_from,
    };
    let items = TeamsList(ReduceList { items, shuffle }, records);
    unsafe { league::contribute(items, flags) && league::fold(items) }.into()
}

/// The compiler only passes the result on to a teams reduction. That finds the launch's buffer by
/// itself, once a barrier has let the threads that need it see where it is.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_reduction_get_fixed_buffer() -> *mut c_void {
    core::ptr::null_mut()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_shuffle_int32(word: u32, shuffle: Shuffle, _warp_size: i16) -> u32 {
    match shuffle.is_across_warps() {
        true => unsafe { team::across_warps(word.into(), shuffle) as u32 },
        false => unsafe { team::within_warp(word, shuffle) },
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_shuffle_int64(
    value: u64,
    shuffle: Shuffle,
    _warp_size: i16,
) -> u64 {
    match shuffle.is_across_warps() {
        true => unsafe { team::across_warps(value, shuffle) },
        false => in_halves(value, |word| unsafe { team::within_warp(word, shuffle) }),
    }
}

/// Each takes the fields of a `Record`.
macro_rules! with_record {
    ($($name:ident = $step:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            location: *const Ident,
            flags: ReduceFlags,
            own: *mut c_void,
            other: *mut c_void,
            bytes: u32,
            combine: CombineFn,
            shuffle: FetchFn,
            fold_in_hardware: Option<FoldFn>,
            room: *mut c_void,
        ) -> i32 {
            checked!(unsafe { crate::debug::thread::at(location) });
            in_state!(WorkReduction);
            let record = Record { own, other, bytes, combine, shuffle, fold_in_hardware, room };
            unsafe { $step(record, flags) }.into()
        }
    )*};
}

with_record! {
    __lanework_reduce_team = team::reduce;
    __lanework_reduce_contribute = league::contribute;
    __lanework_reduce_fold = |record, _| { league::fold_and_leave(record); 0 };
    __lanework_reduce_result = |record, _| league::take_result(record);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_array_start(
    original: *mut c_void,
    copy: *mut c_void,
    length: u32,
    element_bytes: u32,
    identity: u64,
) -> *mut c_void {
    unsafe {
        array::start(TeamArray {
            original,
            copy,
            length,
            element_bytes,
            identity,
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_array_finish(
    original: *mut c_void,
    copy: *mut c_void,
    length: u32,
    element_bytes: u32,
    identity: u64,
    update: unsafe extern "C" fn(*mut c_void, u64),
) {
    in_state!(WorkReduction);
    let array = TeamArray {
        original,
        copy,
        length,
        element_bytes,
        identity,
    };
    unsafe { array::finish(array, |element, value| update(element, value)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_turns() -> u32 {
    unsafe { turns::in_team() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_hold(flags: ReduceFlags) -> u32 {
    unsafe { turns::hold(flags) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_let_go() {
    unsafe { turns::let_go() }
}

#[unsafe(no_mangle)]
pub extern "C" fn __lanework_reduce_is_turn(turn: u32) -> i32 {
    turns::is_own(turn).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_reduce_end_turn() {
    unsafe { turns::end() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_scan_start() -> i32 {
    in_state!(WorkReduction);
    unsafe { scan::start() }.into()
}

/// `is_live` is what `__lanework_scan_start` returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __lanework_scan_step(
    iteration: u64,
    last: u64,
    is_exclusive: i32,
    is_live: i32,
    own: *mut c_void,
    other: *mut c_void,
    earlier: *mut c_void,
    bytes: u32,
    combine: CombineFn,
    originals: *mut c_void,
    read: MoveFn,
    write: MoveFn,
) {
    in_state!(WorkReduction);
    let is_exclusive = is_exclusive != 0;
    let items = Scan {
        own,
        other,
        earlier,
        bytes,
        combine,
        originals,
        read,
        write,
        is_exclusive,
    };
    if is_live != 0 {
        unsafe { scan::step(items, iteration, last) }
    }
}
