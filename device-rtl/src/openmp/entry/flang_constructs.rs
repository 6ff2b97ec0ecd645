//! The calls of flang's OpenMP constructs that clang does not make.
//!
//! A loop ignores the number of threads, which the runtime knows. It also ignores the promise of
//! a thread for each iteration, which `num_threads` or a full GPU can break.

use core::ffi::c_void;

use crate::abi::{Ident, UNROLLED};
use crate::openmp::workshare::callback;

/// `(iteration, record)`
type Body<T> = unsafe extern "C" fn(T, *mut c_void);

/// A trip count is never negative, so signed loops share the unsigned code.
macro_rules! loops {
    ($($team:ident, $league:ident, $both:ident: $count:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $team(
            _location: *const Ident,
            body: Body<$count>,
            record: *mut c_void,
            trips: $count,
            _threads: $count,
            chunk: $count,
            _has_thread_each: u8,
        ) {
            unsafe { callback::in_team(trips, chunk, |at| body(at, record)) }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $league(
            _location: *const Ident,
            body: Body<$count>,
            record: *mut c_void,
            trips: $count,
            chunk: $count,
            _has_thread_each: u8,
        ) {
            callback::in_league(trips, chunk, |at| unsafe { body(at, record) });
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $both(
            _location: *const Ident,
            body: Body<$count>,
            record: *mut c_void,
            trips: $count,
            _threads: $count,
            team_chunk: $count,
            thread_chunk: $count,
            form: u8,
        ) {
            let (chunks, is_unrolled) = ([team_chunk, thread_chunk], form == UNROLLED);
            callback::in_both(trips, chunks, is_unrolled, |at| unsafe { body(at, record) });
        }
    )*};
}

loops! {
    __kmpc_for_static_loop_4, __kmpc_distribute_static_loop_4, __kmpc_distribute_for_static_loop_4: u32;
    __kmpc_for_static_loop_4u, __kmpc_distribute_static_loop_4u, __kmpc_distribute_for_static_loop_4u: u32;
    __kmpc_for_static_loop_8, __kmpc_distribute_static_loop_8, __kmpc_distribute_for_static_loop_8: u64;
    __kmpc_for_static_loop_8u, __kmpc_distribute_static_loop_8u, __kmpc_distribute_for_static_loop_8u: u64;
}

/// The plugin calls these in place of `__kmpc_for_static_loop`, for a loop with `ordered`.
macro_rules! ordered_loops {
    ($($name:ident: $count:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            _location: *const Ident,
            body: Body<$count>,
            record: *mut c_void,
            trips: $count,
            _threads: $count,
            chunk: $count,
            _has_thread_each: u8,
        ) {
            unsafe { callback::in_order(trips.into(), chunk.into(), |at| body(at as $count, record)) }
        }
    )*};
}

ordered_loops! {
    __lanework_ordered_loop_4u: u32;
    __lanework_ordered_loop_8u: u64;
}

/// The device has no places, so every policy leaves the threads where they are.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_push_proc_bind(_location: *const Ident, _thread: i32, _policy: i32) {}
