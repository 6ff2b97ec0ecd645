//! What clang calls for an atomic object whose size or alignment suits no instruction.
//!
//! The orderings that it passes are ignored, since every step has the strongest.

use crate::libc::wide_atomic::Step;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __atomic_load(bytes: usize, object: *mut u8, old: *mut u8, _order: i32) {
    unsafe {
        Step {
            old,
            ..Step::NOTHING
        }
        .take(object, bytes)
    };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __atomic_store(
    bytes: usize,
    object: *mut u8,
    new: *const u8,
    _order: i32,
) {
    unsafe {
        Step {
            new,
            ..Step::NOTHING
        }
        .take(object, bytes)
    };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __atomic_exchange(
    bytes: usize,
    object: *mut u8,
    new: *const u8,
    old: *mut u8,
    _order: i32,
) {
    unsafe {
        Step {
            new,
            old,
            ..Step::NOTHING
        }
        .take(object, bytes)
    };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __atomic_compare_exchange(
    bytes: usize,
    object: *mut u8,
    expected: *mut u8,
    new: *const u8,
    _order: i32,
    _order_on_failure: i32,
) -> bool {
    unsafe {
        Step {
            expected,
            new,
            old: expected,
        }
        .take(object, bytes)
    }
}
