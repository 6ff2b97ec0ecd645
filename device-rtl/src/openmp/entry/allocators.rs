//! OpenMP's allocators. A block knows where it came from, so freeing ignores the handle.

use core::ffi::c_void;
use core::ptr::null_mut;

use crate::abi::allocator::{Handle, Trait, handle};
use crate::openmp::memory::traits::Traits;
use crate::openmp::memory::{allocator, default_allocator};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_init_allocator(
    space: usize,
    count: i32,
    list: *const Trait,
) -> Handle {
    let list = (0..count).map(|index| unsafe { *list.add(index as usize) });
    Traits::parse(space, list).map_or(handle::NULL, allocator::create)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_destroy_allocator(allocator: Handle) {
    unsafe { allocator::destroy(allocator) }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_set_default_allocator(allocator: Handle) {
    default_allocator::set(allocator);
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_default_allocator() -> Handle {
    default_allocator::get()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_aligned_alloc(
    alignment: usize,
    bytes: usize,
    allocator: Handle,
) -> *mut c_void {
    let allocator = match allocator {
        _ if !alignment.is_power_of_two() => return null_mut(),
        handle::NULL => default_allocator::get(),
        given => given,
    };
    unsafe { allocator::allocate(allocator, alignment, bytes) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_alloc(bytes: usize, allocator: Handle) -> *mut c_void {
    unsafe { omp_aligned_alloc(1, bytes, allocator) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_aligned_calloc(
    alignment: usize,
    count: usize,
    size: usize,
    allocator: Handle,
) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    unsafe { crate::openmp::memory::zeroed(omp_aligned_alloc(alignment, bytes, allocator), bytes) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_calloc(count: usize, size: usize, allocator: Handle) -> *mut c_void {
    unsafe { omp_aligned_calloc(1, count, size, allocator) }
}

/// Keeps the old block if there is no room for the new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_realloc(
    old: *mut c_void,
    bytes: usize,
    allocator: Handle,
    _old_allocator: Handle,
) -> *mut c_void {
    unsafe {
        let (old_bytes, asked) = if old.is_null() {
            (0, handle::NULL)
        } else {
            allocator::describe(old)
        };
        let new = omp_alloc(
            bytes,
            if allocator == handle::NULL {
                asked
            } else {
                allocator
            },
        );
        if !new.is_null() || bytes == 0 {
            new.copy_from_nonoverlapping(old, bytes.min(old_bytes));
            allocator::free(old);
        }
        new
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_free(block: *mut c_void, _allocator: Handle) {
    unsafe { allocator::free(block) }
}

// The compiler passes a handle as a pointer.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_alloc(
    _thread: i32,
    bytes: usize,
    allocator: *const c_void,
) -> *mut c_void {
    unsafe { omp_alloc(bytes, allocator.addr()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_aligned_alloc(
    _thread: i32,
    alignment: usize,
    bytes: usize,
    allocator: *const c_void,
) -> *mut c_void {
    unsafe { omp_aligned_alloc(alignment, bytes, allocator.addr()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_free(_thread: i32, block: *mut c_void, _allocator: *const c_void) {
    unsafe { allocator::free(block) }
}
