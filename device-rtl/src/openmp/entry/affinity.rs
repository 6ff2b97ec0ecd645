//! Places and affinity. The hardware places threads, so the list of places is empty.

use core::ffi::c_char;

use crate::abi::rpc::Stream;
use crate::arch::{Gpu, Hardware, global};
use crate::common::console;
use crate::openmp::affinity;
use crate::openmp::state::{level, team};

/// With its NUL, the most that a stored format or a displayed line holds.
const LINE: usize = 256;
const DEFAULT_FORMAT: &[u8] = b"team %t of %T, level %L, thread %n of %N";

global! {
    /// Empty stands for the default.
    static AFFINITY_FORMAT: [u8; LINE];
}

/// Returns `omp_proc_bind_false`.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_proc_bind() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_places() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_place_num() -> i32 {
    -1
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_place_num_procs(_place: i32) -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_place_proc_ids(_place: i32, _ids: *mut i32) {}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_partition_num_places() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_partition_place_nums(_places: *mut i32) {}

/// Returns the bytes of a C string, unless it is null or empty.
unsafe fn text<'a>(string: *const u8) -> Option<&'a [u8]> {
    let is_byte = |&index: &usize| !string.is_null() && unsafe { *string.add(index) } != 0;
    let length = (0..usize::MAX).take_while(is_byte).count();
    (length != 0).then(|| unsafe { core::slice::from_raw_parts(string, length) })
}

unsafe fn format_or_stored<'a>(format: *const u8) -> &'a [u8] {
    let stored = || unsafe { text(AFFINITY_FORMAT.as_ptr().cast()) };
    unsafe { text(format) }
        .or_else(stored)
        .unwrap_or(DEFAULT_FORMAT)
}

/// Stores what `write` puts out as `snprintf` would, and returns its whole length.
unsafe fn fill(buffer: *mut u8, size: usize, write: impl FnOnce(&mut dyn FnMut(u8))) -> usize {
    let mut length = 0;
    write(&mut |byte| {
        if length + 1 < size {
            unsafe { *buffer.add(length) = byte };
        }
        length += 1;
    });
    if size > 0 {
        unsafe { *buffer.add(length.min(size - 1)) = 0 };
    }
    length
}

fn field(letter: u8) -> Option<i64> {
    let (league, team, level) = (team::in_league(), team::member(), level::level());
    Some(i64::from(match letter {
        b't' | b'A' => league.id,
        b'T' => league.count,
        b'L' => level,
        b'n' => team.id,
        b'N' => team.count,
        b'a' if level == 0 => return Some(-1),
        b'a' if level == 2 => team::outermost().id,
        b'a' => 0,
        b'i' => Hardware::thread(),
        _ => return None,
    }))
}

// `omp.h` gives these four another prefix.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompc_set_affinity_format(format: *const u8) {
    let format = unsafe { text(format) }.unwrap_or_default();
    if format.len() >= LINE {
        console::fail(c"an affinity format is longer than 255 bytes");
    }
    let stored = AFFINITY_FORMAT.as_ptr().cast();
    unsafe { fill(stored, LINE, |put| format.iter().copied().for_each(put)) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompc_get_affinity_format(buffer: *mut u8, size: usize) -> usize {
    let format = unsafe { format_or_stored(core::ptr::null()) };
    unsafe { fill(buffer, size, |put| format.iter().copied().for_each(put)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompc_capture_affinity(
    buffer: *mut u8,
    size: usize,
    format: *const u8,
) -> usize {
    let format = unsafe { format_or_stored(format) };
    unsafe { fill(buffer, size, |put| affinity::expand(format, field, put)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompc_display_affinity(format: *const u8) {
    let mut line = [0; LINE];
    if unsafe { ompc_capture_affinity(line.as_mut_ptr(), LINE, format) } >= LINE {
        console::fail(c"omp_display_affinity has a line of more than 255 bytes");
    }
    let arguments: [*const c_char; 1] = [line.as_ptr().cast()];
    unsafe { console::print(Stream::OUTPUT, c"%s\n".as_ptr(), arguments.as_ptr().cast()) };
}
