//! `print *` and `stop`. A record is written at once, so that threads do not mix theirs.

use core::slice;

use super::array::Array;
use super::heap::allocate;
use super::listing::{Listing, Text, Value};
use crate::abi::descriptor::code;
use crate::abi::rpc::Stream;
use crate::common::console;
use crate::openmp::memory::free;

/// It lives on the heap, between flang's calls for one statement.
pub struct Statement {
    stream: Stream,
    listing: Listing,
}

fn write(stream: Stream, record: &Text) {
    let text = record.bytes().as_ptr();
    // SAFETY: a `Text` ends in NUL.
    unsafe { console::print(stream, c"%s\n".as_ptr(), (&raw const text).cast()) };
}

fn on_heap<T>(value: T) -> *mut T {
    let block = allocate(size_of::<T>()).cast::<T>();
    // SAFETY: the block is new, and aligned for any type.
    unsafe { block.write(value) };
    block
}

impl Statement {
    pub fn begin(unit: i32) -> *mut Self {
        let stream = match unit {
            6 => Stream::OUTPUT,
            0 => Stream::ERROR,
            _ => console::fail(c"the device can write only to the units 6 and 0"),
        };
        let listing = Listing::EMPTY;
        on_heap(Self { stream, listing })
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub fn value(&mut self, value: Value) {
        self.listing
            .value(value, |record| write(self.stream, record));
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub fn string(&mut self, string: &[u8]) {
        self.listing
            .string(string, |record| write(self.stream, record));
    }

    pub fn array(&mut self, array: Array) {
        let header = array.header();
        for place in 0..array.size() {
            match header.code {
                // SAFETY: the place is below the size.
                code::CHARACTER => self.string(unsafe {
                    slice::from_raw_parts(array.element(place), header.element_bytes)
                }),
                // SAFETY: as above.
                _ => self.value(unsafe { array.value(place) }),
            }
        }
    }

    /// # Safety
    /// `statement` came from `begin`, and nothing uses it again.
    pub unsafe fn end(statement: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            write((*statement).stream, &(*statement).listing.record);
            free(statement.cast());
        }
    }
}

/// Stops the kernel, with the words that the host would print.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn stop(is_error: bool, code: i32, words: &[u8]) -> ! {
    // SAFETY: the block is new.
    let text = unsafe { &mut *on_heap(Text::EMPTY) };
    text.push(if is_error {
        b"Fortran ERROR STOP"
    } else {
        b"Fortran STOP"
    });
    if code != 0 {
        text.push(b": code ");
        text.push_integer(code.into());
    } else if !words.is_empty() {
        text.push(b": ");
        text.push(words);
    }
    // SAFETY: a `Text` ends in NUL.
    unsafe { console::stop(text.bytes().as_ptr().cast()) }
}
