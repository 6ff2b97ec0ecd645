//! Storage that grows while a statement runs: for array constructors, `forall` and `where`.

use super::array::{Array, Element, copy};
use super::derived;
use super::heap::{Stack, allocate, free, grow};
use crate::abi::descriptor::{Dimension, Header};

/// An array constructor that is under way. flang has 80 bytes for it.
#[repr(C)]
pub struct Constructor {
    result: Array,
    length: usize,
    room: usize,
    /// The length of the strings is that of the first value.
    takes_length: bool,
}

impl Constructor {
    /// If flang knows the result's size, it has allocated it.
    pub fn new(result: Array, takes_length: bool) -> Self {
        let room = if result.is_allocated() {
            result.size()
        } else {
            0
        };
        Self {
            result,
            length: 0,
            room,
            takes_length,
        }
    }

    /// Adds `count` elements, and returns the address of the first.
    unsafe fn extend(&mut self, count: usize) -> *mut u8 {
        let (
            Header {
                base,
                element_bytes,
                ..
            },
            before,
        ) = (self.result.header(), self.length);
        self.length += count;
        // SAFETY: the result has rank 1, and a block with `room` elements or none.
        unsafe {
            if self.length > self.room || base.is_null() {
                self.room = self.length.max(2 * self.room);
                (*self.result.0).base =
                    grow(base, before * element_bytes, self.room * element_bytes);
            }
            if self.length > self.result.size() || base.is_null() {
                *self.result.dimension(0) = Dimension {
                    lower: 1,
                    extent: self.length as isize,
                    stride: element_bytes as isize,
                };
            }
            self.result.header().base.add(before * element_bytes)
        }
    }

    /// # Safety
    /// `value` is an element of the result's type, which is plain.
    pub unsafe fn push_scalar(&mut self, value: *const u8) {
        let bytes = self.result.header().element_bytes;
        // SAFETY: the new element has that size.
        unsafe { copy(self.extend(1), bytes, value, bytes) }
    }

    /// # Safety
    /// The values are of the result's type.
    pub unsafe fn push(&mut self, values: Array) {
        let (first, count) = (self.length, values.size());
        // SAFETY: the new elements are there before they are set.
        unsafe {
            if self.takes_length && !self.result.is_allocated() {
                let bytes = values.header().element_bytes;
                self.result.set_type(Element {
                    bytes,
                    ..self.result.element_type()
                });
            }
            let start = self.extend(count);
            (0..count).for_each(|at| self.result.copy_element(first + at, values, at));

            // For a moment the descriptor has the new elements alone.
            let (base, dimension) = (self.result.header().base, self.result.dimension(0));
            let extent = core::mem::replace(&mut (*dimension).extent, count as isize);
            (*self.result.0).base = start;
            derived::copy_parts(self.result, false);
            ((*self.result.0).base, (*dimension).extent) = (base, extent);
        }
    }
}

/// Copies of descriptors, and perhaps of their elements.
pub struct Saved(Stack<Array>);

impl Saved {
    pub const EMPTY: Self = Self(Stack::EMPTY);

    /// # Safety
    /// If the elements are to be saved, they are there.
    pub unsafe fn push(&mut self, array: Array, has_elements: bool) {
        let new = Array(allocate(array.descriptor_bytes()).cast());
        // SAFETY: the new descriptor has the other's size.
        unsafe {
            if has_elements {
                new.duplicate(array);
                derived::copy_parts(new, false);
            } else {
                new.describe(array);
            }
        }
        self.0.push(new);
    }

    /// # Safety
    /// `result` has room for that descriptor.
    pub unsafe fn get(&mut self, index: usize, result: Array) {
        if let Some(&mut saved) = self.0.get(index) {
            // SAFETY: the caller vouches for the room.
            unsafe { result.describe(saved) }
        }
    }

    /// # Safety
    /// `has_elements` is what it was for each `push`.
    pub unsafe fn release(&mut self, has_elements: bool) {
        while let Some(saved) = self.0.pop() {
            // SAFETY: `push` has made these.
            unsafe {
                if has_elements {
                    derived::free_parts(saved, false);
                    free(saved.header().base);
                }
                free(saved.0.cast());
            }
        }
        self.0.release();
    }
}
