//! Blocks of any alignment, cut from `malloc`'s. Each has the address of the whole in front of it.

use core::ffi::c_void;

/// Returns null if there is no room. `alignment` is a power of two.
pub fn allocate(alignment: usize, bytes: usize) -> *mut c_void {
    let alignment = alignment.max(size_of::<super::Granule>());
    let whole = super::malloc(bytes.saturating_add(alignment));
    if whole.is_null() {
        return whole;
    }
    let block = whole.map_addr(|address| (address | (alignment - 1)) + 1);
    // SAFETY: `whole` is aligned to a granule, so at least one lies before `block`.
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
