//! Memory for allocatable variables, temporaries and statements.

use core::ffi::c_void;
use core::ptr::null_mut;

use crate::common::console;

/// Returns a block that flang's own code may `free`, or null.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn try_allocate(bytes: usize) -> *mut u8 {
    let block: *mut c_void = crate::openmp::memory::malloc(bytes.max(1));
    block.cast()
}

pub fn allocate(bytes: usize) -> *mut u8 {
    let block = try_allocate(bytes);
    if block.is_null() {
        console::fail(c"a Fortran statement found no room on the heap");
    }
    block
}

/// # Safety
/// `block` is null or from the heap, and nothing uses it again.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub unsafe fn free(block: *mut u8) {
    // SAFETY: the caller gives the block up.
    unsafe { crate::openmp::memory::free(block.cast()) }
}

pub fn boxed<T>(value: T) -> *mut T {
    let block = allocate(size_of::<T>()).cast::<T>();
    // SAFETY: the block is new, and aligned for any type.
    unsafe { block.write(value) };
    block
}

/// Moves the first `used` bytes of `block` to a new one of `bytes`.
///
/// # Safety
/// As for `free`, and both blocks have so many.
pub unsafe fn grow(block: *mut u8, used: usize, bytes: usize) -> *mut u8 {
    let new = allocate(bytes);
    // SAFETY: the new block overlaps nothing.
    unsafe {
        super::array::copy(new, used, block, used);
        free(block);
    }
    new
}

/// A list that grows at its end. It takes no memory while it has never held anything.
pub struct Stack<T> {
    items: *mut T,
    length: usize,
    room: usize,
}

impl<T: Copy> Stack<T> {
    pub const EMPTY: Self = Self {
        items: null_mut(),
        length: 0,
        room: 0,
    };

    pub fn push(&mut self, item: T) {
        // SAFETY: `items` is null or a block with `room` places, of which `length` are set.
        unsafe {
            if self.length == self.room {
                self.room = (2 * self.room).max(128 / size_of::<T>());
                let [used, bytes] = [self.length, self.room].map(|it| it * size_of::<T>());
                self.items = grow(self.items.cast(), used, bytes).cast();
            }
            self.items.add(self.length).write(item);
        }
        self.length += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        // SAFETY: that place was set.
        Some(unsafe { *self.items.add(self.length) })
    }

    pub fn get(&mut self, index: usize) -> Option<&mut T> {
        // SAFETY: the places below the length are set.
        (index < self.length).then(|| unsafe { &mut *self.items.add(index) })
    }

    pub fn start(&self) -> *const T {
        self.items
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Gives the memory back. The stack has no `Drop`, as it often lives on the heap itself.
    pub fn release(&mut self) {
        if !self.items.is_null() {
            // SAFETY: the stack owns the block, and forgets it.
            unsafe { free(self.items.cast()) };
            *self = Self::EMPTY;
        }
    }
}
