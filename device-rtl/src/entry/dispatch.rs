//! Loops with a dynamic, guided, runtime or auto schedule.

use crate::abi::{Ident, Schedule};
use crate::workshare::dispatch::{self, Cursor};

/// Bounds are never negative and the increment is 1, so signed loops share the unsigned code.
///
/// clang sets the four variables of `next` to 0, the loop's bounds and 1, and never writes them
/// again. They serve as the thread's own state, which then stays in registers.
macro_rules! dispatch {
    ($($init:ident, $next:ident: $count:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $init(
            _location: *const Ident,
            _thread: i32,
            schedule: i32,
            lower: $count,
            upper: $count,
            _increment: $count,
            chunk: $count,
        ) {
            let schedule = Schedule::decode(schedule);
            unsafe { dispatch::start(schedule, lower.into(), upper.into(), chunk.into()) }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $next(
            _location: *const Ident,
            _thread: i32,
            last: &mut u32,
            lower: &mut $count,
            upper: &mut $count,
            stride: &mut $count,
        ) -> i32 {
            let mut cursor = Cursor {
                chunk: ((*lower).into(), (*upper).into()),
                round: (*stride - 1).into(),
                has_last: *last,
            };
            let has_chunk = unsafe { dispatch::next(&mut cursor) };
            (*lower, *upper) = (cursor.chunk.0 as $count, cursor.chunk.1 as $count);
            (*stride, *last) = (cursor.round as $count + 1, cursor.has_last);
            has_chunk.into()
        }
    )*};
}

dispatch! {
    __kmpc_dispatch_init_4, __kmpc_dispatch_next_4: u32;
    __kmpc_dispatch_init_4u, __kmpc_dispatch_next_4u: u32;
    __kmpc_dispatch_init_8, __kmpc_dispatch_next_8: u64;
    __kmpc_dispatch_init_8u, __kmpc_dispatch_next_8u: u64;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_dispatch_deinit(_location: *const Ident, _thread: i32) {
    unsafe { dispatch::finish() }
}
