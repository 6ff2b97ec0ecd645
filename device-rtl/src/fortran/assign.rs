//! Assignment of whole arrays, and to allocatable variables.

use core::ptr::null_mut;

use super::array::Array;
use super::heap::allocate;
use crate::abi::descriptor::{ALLOCATABLE, DerivedType, Dimension};
use crate::common::console;
use crate::openmp::memory::free;

/// Returns true if copying an element's bytes assigns it.
fn is_plain(array: Array) -> bool {
    let is_plain =
        |it: &DerivedType| it.needs_no_destruction != 0 && it.has_no_defined_assignment != 0;
    array.derived_type().is_none_or(is_plain)
}

/// Returns the addresses of the array's lowest byte, and of the one after its highest.
fn span(array: Array) -> (usize, usize) {
    let start = array.header().base.addr();
    let (mut low, mut high) = (start, start + array.header().element_bytes);
    for Dimension { extent, stride, .. } in array.dimensions() {
        let reach = (extent - 1).max(0) * stride;
        low = low.wrapping_add_signed(reach.min(0));
        high = high.wrapping_add_signed(reach.max(0));
    }
    (low, high)
}

/// Copies an element. A string is cut, or filled with blanks.
///
/// # Safety
/// Each has so many bytes. They are the same, or apart.
unsafe fn copy(to: *mut u8, room: usize, from: *const u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if room == bytes && (to.addr() | from.addr() | bytes).is_multiple_of(4) {
            let (to, from) = (to.cast::<u32>(), from.cast::<u32>());
            return (0..bytes / 4).for_each(|word| *to.add(word) = *from.add(word));
        }
        (0..room).for_each(|at| *to.add(at) = if at < bytes { *from.add(at) } else { b' ' });
    }
}

/// Gives `to` new storage, with elements of `bytes` and the bounds of `from` if that has any.
///
/// # Safety
/// `to` is allocatable, and the caller frees its old storage.
unsafe fn reallocate(to: Array, from: Array, bytes: usize) {
    let shape = if from.header().rank == 0 { to } else { from };
    let mut stride = bytes as isize;
    // SAFETY: the caller's promise. The ranks are the same.
    unsafe {
        for (index, dimension) in (0..to.header().rank).zip(shape.dimensions()) {
            *to.dimension(index) = Dimension {
                stride,
                ..dimension
            };
            stride *= dimension.extent.max(0);
        }
        ((*to.0).base, (*to.0).element_bytes) = (allocate(stride as usize), bytes);
    }
}

/// Does `to = from`. `keeps_length` says that an allocatable string's length is not deferred.
///
/// # Safety
/// The two are of one type.
pub unsafe fn assign(to: Array, from: Array, keeps_length: bool) {
    if !is_plain(to) {
        console::fail(
            c"the device cannot assign a type with allocatable parts or its own assignment",
        );
    }
    let (old, bytes) = (to.header(), from.header().element_bytes);
    let room = match old.attribute == ALLOCATABLE && !keeps_length {
        true => bytes,
        false => old.element_bytes,
    };
    let mut extents = to.dimensions().zip(from.dimensions());
    let fits = !old.base.is_null() && room == old.element_bytes;
    let fits = fits && extents.all(|(a, b)| a.extent == b.extent);

    // SAFETY: the caller's promise. Every place is below the size.
    unsafe {
        let mut spare = null_mut();
        if old.attribute == ALLOCATABLE && !fits {
            reallocate(to, from, room);
            spare = old.base;
        }
        let (size, is_scalar) = (to.size(), from.header().rank == 0);
        if !is_scalar && size != from.size() {
            console::fail(c"an array is assigned to one of another size");
        }
        let ((low, high), (start, end)) = (span(to), span(from));
        // New storage overlaps nothing.
        let is_staged = low < end && start < high && size != 0;
        let staged = |place| if is_scalar { 0 } else { place * bytes };
        if is_staged {
            spare = allocate(from.size() * bytes);
            (0..from.size())
                .for_each(|at| copy(spare.add(staged(at)), bytes, from.element(at), bytes));
        }
        for place in 0..size {
            let source = match is_staged {
                true => spare.add(staged(place)),
                false => from.element(place),
            };
            copy(to.element(place), room, source, bytes);
        }
        if !spare.is_null() {
            free(spare.cast());
        }
    }
}
