//! C's blocks on the arena. Each has its size in the granule before it.

use core::ffi::c_void;

use crate::openmp::memory::{GRANULE, aligned, heap};

/// Returns null if there is no room. `alignment` is a power of two.
#[inline(always)]
pub fn allocate(alignment: usize, bytes: usize) -> *mut c_void {
    let room = bytes.saturating_add(alignment.max(GRANULE));
    let whole = heap::allocate(room);
    if whole.is_null() {
        return whole;
    }
    // SAFETY: all of this is within `whole`.
    unsafe {
        let block = aligned::after_header(whole, alignment);
        let header = block.byte_sub(GRANULE);
        header.cast::<usize>().write(bytes);
        if alignment > GRANULE {
            // What the alignment left over at either end goes back at once.
            let end = block.byte_add(bytes.next_multiple_of(GRANULE));
            for (from, to) in [(whole, header), (end, whole.byte_add(room))] {
                if from < to {
                    heap::free(from, to.addr() - from.addr());
                }
            }
        }
        block
    }
}

crate::arch::without_driver_library! {
    /// # Safety
    /// `block` is live, and came from `allocate`.
    pub unsafe fn size(block: *mut c_void) -> usize {
        // SAFETY: the caller's promise.
        unsafe { block.byte_sub(GRANULE).cast::<usize>().read() }
    }

    /// # Safety
    /// `block` came from `allocate`, and nothing uses it again.
    pub unsafe fn free(block: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { heap::free(block.byte_sub(GRANULE), GRANULE + size(block)) }
    }
}
