//! `allocate`, `deallocate` and pointer assignment, where flang does not expand them in place.

use core::ffi::CStr;
use core::ptr::null_mut;

use super::array::{Array, Element, copy};
use super::derived;
use super::heap::{free, try_allocate};
use crate::abi::descriptor::{ALLOCATABLE, Dimension, POINTER, status};
use crate::common::console;

/// A statement's `stat=` and `errmsg=`.
#[derive(Clone, Copy)]
pub struct Report {
    pub has_status: bool,
    pub message: Array,
}

impl Report {
    #[inline(always)]
    unsafe fn fail(self, status: i32, text: &'static CStr) -> i32 {
        if !self.has_status {
            console::fail(text);
        }
        if self.message.is_present() {
            let to = self.message.header();
            // SAFETY: `errmsg` is a string.
            unsafe {
                copy(
                    to.base,
                    to.element_bytes,
                    text.as_ptr().cast(),
                    text.count_bytes(),
                )
            };
        }
        status
    }
}

/// Gives storage to a variable whose type and bounds are set, and fills it from any `source`.
///
/// # Safety
/// The source conforms.
pub unsafe fn allocate(variable: Array, source: Array, report: Report) -> i32 {
    // SAFETY: the storage is new, and as large as the descriptor says.
    unsafe {
        if variable.is_allocated() && variable.header().attribute == ALLOCATABLE {
            return report.fail(
                status::ALLOCATED,
                c"the variable to allocate is already allocated",
            );
        }
        (*variable.0).base = try_allocate(variable.lay_out(variable.header().element_bytes));
        if !variable.is_allocated() {
            return report.fail(status::NO_ROOM, c"allocate found no room on the heap");
        }
        if source.is_present() {
            variable.copy_from(source);
            derived::copy_parts(variable, false);
        } else {
            derived::initialize(variable);
        }
    }
    0
}

/// # Safety
/// The variable owns its storage.
pub unsafe fn deallocate(variable: Array, report: Report) -> i32 {
    // SAFETY: no one else uses the storage.
    unsafe {
        if !variable.is_allocated() {
            return report.fail(
                status::NOT_ALLOCATED,
                c"the variable to deallocate is not allocated",
            );
        }
        derived::free_parts(variable, true);
        free(variable.header().base);
        (*variable.0).base = null_mut();
    }
    0
}

/// Sets the type of a variable that is about to be allocated. One that is allocated stays as it is,
/// for `allocate` to report.
///
/// # Safety
/// As for `Array::establish`.
pub unsafe fn prepare(variable: Array, element: Element, rank: i32, attribute: u8) {
    if attribute == POINTER || !variable.is_allocated() {
        // SAFETY: the caller vouches for the room.
        unsafe { variable.establish(element, rank as u8, attribute, variable.header().extra) }
    }
}

/// As `prepare`, with the type of `mold`, and with its bounds if it has any.
///
/// # Safety
/// As for `prepare`.
pub unsafe fn apply_mold(variable: Array, mold: Array, rank: i32, attribute: u8) {
    // SAFETY: the mold is a scalar or has the variable's rank.
    unsafe {
        prepare(variable, mold.element_type(), rank, attribute);
        for (index, dimension) in (0..rank as u8).zip(mold.dimensions()) {
            if !variable.is_allocated() {
                *variable.dimension(index) = dimension;
            }
        }
    }
}

/// Has `variable` describe the storage of `target`, and keep its own attribute.
///
/// # Safety
/// As for `apply_mold`.
pub unsafe fn associate(variable: Array, target: Array) {
    let (base, attribute) = (target.header().base, variable.header().attribute);
    // SAFETY: the two have one rank.
    unsafe {
        if variable.0 != target.0 {
            (*variable.0).base = null_mut();
            apply_mold(variable, target, target.rank().into(), attribute);
            (*variable.0).base = base;
        }
    }
}

/// Does `pointer(bounds) => target`, with a lower and an upper bound for each dimension.
///
/// # Safety
/// The target is contiguous or of rank 1, and large enough.
pub unsafe fn remap(pointer: Array, target: Array, bounds: Array, element: Element) {
    let first = target.dimensions().next();
    let stride = first.map_or(element.bytes, |Dimension { stride, .. }| stride as usize);
    let (base, rank) = (target.header().base, bounds.extent(1) as u8);
    // SAFETY: the pointer has a dimension for each pair of bounds.
    unsafe {
        prepare(pointer, element, rank.into(), POINTER);
        let mut stride = stride as isize;
        for index in 0..rank {
            let bound = |which| bounds.number(2 * usize::from(index) + which).integer() as isize;
            pointer.set_bounds(index, bound(0), bound(1));
            (*pointer.dimension(index)).stride = stride;
            stride *= pointer.extent(index.into()) as isize;
        }
        (*pointer.0).base = base;
    }
}
