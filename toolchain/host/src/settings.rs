//! What the user has asked for in the environment.

use core::ffi::{CStr, c_char};
use core::ptr::null_mut;

use device_rtl::abi::setup::{Cancellation, Heap};

use crate::fail;
use crate::offload::omp_get_cancellation;

/// libomptarget's own variable. If it is set, it alone decides.
pub const STACK: &CStr = c"LIBOMPTARGET_STACK_SIZE";

const DEFAULT_HEAP_BYTES: u64 = 256 << 20;

/// Returns a variable's value, unless it is missing or empty.
pub fn variable(name: &CStr) -> Option<*const c_char> {
    // SAFETY: both strings end in a zero byte.
    unsafe { libc::getenv(name.as_ptr()).as_ref() }
        .filter(|first| **first != 0)
        .map(core::ptr::from_ref)
}

/// Returns the host's own setting. Without the variable this leaves libomp asleep.
pub fn cancellation() -> Cancellation {
    Cancellation(variable(c"OMP_CANCELLATION").map_or(0, |_| omp_get_cancellation() as u32))
}

/// Returns a heap of the size that is wanted, at no place yet.
pub fn heap() -> Heap {
    let bytes = variable(c"LANEWORK_HEAP_SIZE").map_or(DEFAULT_HEAP_BYTES, |text| {
        let mut end = null_mut();
        // SAFETY: the text ends in a zero byte, and `end` points into it.
        let (number, unit) = unsafe { (libc::strtoull(text, &mut end, 10), CStr::from_ptr(end)) };
        let shift = match unit.to_bytes() {
            _ if end.cast_const() == text => None,
            [] => Some(0),
            [b'K' | b'k'] => Some(10),
            [b'M' | b'm'] => Some(20),
            [b'G' | b'g'] => Some(30),
            _ => None,
        };
        shift.map_or(u64::MAX, |shift| number.saturating_mul(1 << shift))
    });
    let words = bytes.div_ceil(Heap::BYTES_PER_WORD as u64);
    if words > Heap::MOST_WORDS.into() {
        fail(c"lanework: LANEWORK_HEAP_SIZE must be a number of bytes up to 32G, such as 65536, 512M or 2G\n");
    }
    Heap {
        start: 0,
        words: words as u32,
    }
}
