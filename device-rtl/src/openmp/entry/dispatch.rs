//! Loops with a dynamic, guided, runtime or auto schedule, and those with `ordered`.

use crate::abi::{Dimension, Ident, KnownSchedule, Schedule};
use crate::openmp::workshare::dispatch::{self, Cursor};
use crate::openmp::workshare::{doacross, ordered};

/// Bounds are never negative and the increment is 1, so signed loops share the unsigned code.
///
/// clang sets the four variables of `next` to 0, the loop's bounds and 1, and never writes them
/// again. They serve as the thread's own state, which then stays in registers.
macro_rules! dispatch {
    ($($init:ident, $next:ident, $fini:ident: $count:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $init(
            location: *const Ident,
            _thread: i32,
            schedule: i32,
            lower: $count,
            upper: $count,
            _increment: $count,
            chunk: $count,
        ) {
            checked!(unsafe { crate::debug::thread::at(location) });
            in_state!(WaitBarrierImplementation);
            let schedule = Schedule::decode(schedule);
            unsafe { dispatch::start(schedule, lower.into(), upper.into(), chunk.into()) }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $next(
            _location: *const Ident,
            known: i32,
            last: &mut u32,
            lower: &mut $count,
            upper: &mut $count,
            stride: &mut $count,
        ) -> i32 {
            let mut cursor = Cursor {
                chunk: ((*lower).into(), (*upper).into()),
                round: stride.wrapping_sub(1).into(),
                has_last: *last,
            };
            let has_chunk = unsafe { dispatch::next(&mut cursor, KnownSchedule::decode(known)) };
            (*lower, *upper) = (cursor.chunk.0 as $count, cursor.chunk.1 as $count);
            (*stride, *last) = (cursor.round as $count + 1, cursor.has_last);
            has_chunk.into()
        }

        /// Ends each iteration of a loop with `ordered`.
        #[unsafe(no_mangle)]
        pub extern "C" fn $fini(_location: *const Ident, _thread: i32) {
            ordered::end_iteration();
        }
    )*};
}

dispatch! {
    __kmpc_dispatch_init_4, __kmpc_dispatch_next_4, __kmpc_dispatch_fini_4: u32;
    __kmpc_dispatch_init_4u, __kmpc_dispatch_next_4u, __kmpc_dispatch_fini_4u: u32;
    __kmpc_dispatch_init_8, __kmpc_dispatch_next_8, __kmpc_dispatch_fini_8: u64;
    __kmpc_dispatch_init_8u, __kmpc_dispatch_next_8u, __kmpc_dispatch_fini_8u: u64;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_dispatch_deinit(_location: *const Ident, _thread: i32) {
    unsafe { dispatch::finish() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_ordered(location: *const Ident, _thread: i32) {
    checked!(unsafe { crate::debug::thread::at(location) });
    ordered::enter();
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_end_ordered(_location: *const Ident, _thread: i32) {
    ordered::leave();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_doacross_init(
    location: *const Ident,
    _thread: i32,
    loops: u32,
    dimensions: *const Dimension,
) {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitBarrierImplementation);
    unsafe { doacross::start(core::slice::from_raw_parts(dimensions, loops as usize)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_doacross_wait(
    location: *const Ident,
    _thread: i32,
    at: *const u64,
) {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitOrdered);
    unsafe { doacross::wait(at) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_doacross_post(
    _location: *const Ident,
    _thread: i32,
    at: *const u64,
) {
    unsafe { doacross::post(at) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_doacross_fini(location: *const Ident, _thread: i32) {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitBarrierImplementation);
    unsafe { doacross::finish() }
}
