//! Blocks of any alignment, cut from `malloc`'s. Each has the address of the whole in front of it.

use core::ffi::c_void;

use super::GRANULE;

/// Returns the first aligned address that is at least a granule into `whole`.
pub fn after_header(whole: *mut c_void, alignment: usize) -> *mut c_void {
    whole.map_addr(|address| (address | (alignment.max(GRANULE) - 1)) + 1)
}

/// Returns null if there is no room. `alignment` is a power of two.
pub fn allocate(alignment: usize, bytes: usize) -> *mut c_void {
    let whole = super::malloc(bytes.saturating_add(alignment.max(GRANULE)));
    if whole.is_null() {
        return whole;
    }
    let block = after_header(whole, alignment);
    // SAFETY: the granule before the block is within `whole`.
    unsafe { block.cast::<*mut c_void>().sub(1).write(whole) };
    block
}

/// # Safety
/// `block` is null or came from `allocate`, and nothing uses it again.
pub unsafe fn free(block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: the caller's promise.
        unsafe { super::free(block.cast::<*mut c_void>().sub(1).read()) }
    }
}
