//! Assignment of whole arrays, and to allocatable variables.

use core::ptr::null_mut;

use super::array::{Array, copy};
use super::derived;
use super::heap::{allocate, free};
use crate::abi::descriptor::{ALLOCATABLE, Dimension};
use crate::common::console;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Variable,
    /// One whose length is not deferred.
    String,
    /// It takes the dynamic type of the value.
    Polymorphic,
    /// It holds nothing yet.
    Temporary,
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

/// Does `to = from`.
///
/// # Safety
/// The two are of one type, unless `to` is polymorphic.
pub unsafe fn assign(to: Array, from: Array, target: Target) {
    let is_plain = |array: Array| array.derived_type().is_none_or(derived::is_plain);
    // SAFETY: the caller's promise.
    unsafe {
        match is_plain(to) && is_plain(from) {
            true => assign_bytes(to, from, target),
            false => assign_with_parts(to, from, target),
        }
    }
}

/// The old parts are freed last, as the value may be one of them.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn assign_with_parts(to: Array, from: Array, target: Target) {
    let has_parts = to.is_allocated() && target != Target::Temporary;
    // SAFETY: the copy has the descriptor's size, and takes over what `to` has owned.
    unsafe {
        let old = has_parts.then(|| Array(allocate(to.descriptor_bytes()).cast()));
        old.inspect(|old| old.duplicate(to));
        assign_bytes(to, from, target);
        derived::copy_parts(to, target != Target::Temporary);
        if let Some(old) = old {
            derived::free_parts(old, true);
            free(old.header().base);
            free(old.0.cast());
        }
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
unsafe fn assign_bytes(to: Array, from: Array, target: Target) {
    let (old, bytes) = (to.header(), from.header().element_bytes);
    let room = match old.attribute == ALLOCATABLE && target != Target::String {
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
        let may_change = matches!(target, Target::Polymorphic | Target::Temporary);
        if old.attribute == ALLOCATABLE && may_change {
            to.set_type(from.element_type());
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
            free(spare);
        }
    }
}
