//! Static loops, `sections` and `distribute`.

use crate::abi::{Ident, Static};
use crate::openmp::workshare::{distribute, static_share};

/// Bounds are never negative and the increment is 1, so signed loops share the unsigned code.
macro_rules! static_init {
    ($($name:ident: $count:ty = $share:path;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            _location: *const Ident,
            _thread: i32,
            schedule: i32,
            last: *mut i32,
            lower: *mut $count,
            upper: *mut $count,
            stride: *mut $count,
            _increment: $count,
            chunk: $count,
        ) {
            unsafe {
                let share = $share(*lower, *upper, Static::decode(schedule, chunk));
                (*lower, *upper, *stride) = (share.lower, share.upper, share.stride);
                *last = share.last.into();
            }
        }
    )*};
}

static_init! {
    __kmpc_for_static_init_4: u32 = static_share;
    __kmpc_for_static_init_4u: u32 = static_share;
    __kmpc_for_static_init_8: u64 = static_share;
    __kmpc_for_static_init_8u: u64 = static_share;
    __kmpc_distribute_static_init_4: u32 = distribute::share;
    __kmpc_distribute_static_init_4u: u32 = distribute::share;
    __kmpc_distribute_static_init_8: u64 = distribute::share;
    __kmpc_distribute_static_init_8u: u64 = distribute::share;
}

// A static loop leaves no state.

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_for_static_fini(_location: *const Ident, _thread: i32) {}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_distribute_static_fini(_location: *const Ident, _thread: i32) {}
