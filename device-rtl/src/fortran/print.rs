//! Output statements, and `stop`. A record is written at once, so that threads do not mix theirs.

use core::slice;

use super::array::Array;
use super::format::{Edit, Format, Record, Unusable};
use super::heap::{Stack, boxed, free};
use super::listing::{Listing, Text, Value};
use crate::abi::descriptor::code;
use crate::abi::rpc::Stream;
use crate::common::console;
use crate::libc::digits::Sink;

#[derive(Clone, Copy)]
pub enum Unit {
    External(Stream),
    /// A string, and whether its one record is still to be written.
    Internal(*mut u8, usize, bool),
}

impl Unit {
    pub fn numbered(unit: i32) -> Self {
        Self::External(match unit {
            6 => Stream::OUTPUT,
            0 => Stream::ERROR,
            _ => console::fail(c"the device can write only to the units 6 and 0"),
        })
    }

    /// # Safety
    /// `record` has `length` characters, and a NUL after them.
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    unsafe fn write(&mut self, record: *const u8, length: usize, ends_line: bool) {
        let format = if ends_line { c"%s\n" } else { c"%s" };
        // SAFETY: the record ends in NUL, and a string has its room.
        unsafe {
            match self {
                Self::External(stream) => {
                    console::print(*stream, format.as_ptr(), (&raw const record).cast());
                }
                Self::Internal(start, room, is_empty @ true) if length <= *room => {
                    super::array::copy(*start, *room, record, length);
                    *is_empty = false;
                }
                Self::Internal(..) => console::fail(c"a write does not fit into its string"),
            }
        }
    }

    fn write_text(&mut self, record: &Text) {
        // SAFETY: a `Text` ends in NUL.
        unsafe { self.write(record.bytes().as_ptr(), record.bytes().len(), true) }
    }
}

/// What flang's calls for one statement do to it. It lives on the heap between them.
pub trait Statement {
    /// `bytes` is the size of the value's type.
    fn value(&mut self, value: Value, bytes: u32);
    fn string(&mut self, string: &[u8]);
    fn end(&mut self);

    fn array(&mut self, array: Array) {
        let header = array.header();
        for place in 0..array.size() {
            match header.code {
                // SAFETY: the place is below the size.
                code::CHARACTER => self.string(unsafe { array.text(place) }),
                // SAFETY: as above.
                _ => self.value(unsafe { array.value(place) }, header.element_bytes as u32),
            }
        }
    }
}

pub struct Listed {
    unit: Unit,
    listing: Listing,
}

impl Listed {
    pub fn begin(unit: Unit) -> *mut Self {
        let listing = Listing::EMPTY;
        boxed(Self { unit, listing })
    }
}

impl Statement for Listed {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn value(&mut self, value: Value, _: u32) {
        self.listing.value(value, |it| self.unit.write_text(it));
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn string(&mut self, string: &[u8]) {
        self.listing.string(string, |it| self.unit.write_text(it));
    }

    fn end(&mut self) {
        self.unit.write_text(&self.listing.record);
    }
}

/// A record that is as long as it must be.
struct Line {
    unit: Unit,
    bytes: Stack<u8>,
    position: usize,
}

impl Sink for Line {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn put(&mut self, byte: u8) {
        while self.bytes.length() <= self.position {
            self.bytes.push(b' ');
        }
        if let Some(place) = self.bytes.get(self.position) {
            *place = byte;
        }
        self.position += 1;
    }
}

impl Line {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn write(&mut self, ends_line: bool) {
        let length = self.bytes.length();
        self.position = length;
        self.put(0);
        // SAFETY: the NUL follows the record.
        unsafe { self.unit.write(self.bytes.start(), length, ends_line) };
        self.bytes.release();
        self.position = 0;
    }
}

impl Record for Line {
    fn position(&mut self) -> &mut usize {
        &mut self.position
    }

    fn end_record(&mut self) {
        self.write(true);
    }
}

pub struct Formatted {
    line: Line,
    pub format: Format<'static>,
}

fn or_stop<T>(result: Result<T, Unusable>) -> T {
    result.unwrap_or_else(|_| {
        console::fail(c"a format does not suit its items, or has DC, DT, EX, RC, RD, RU or RZ")
    })
}

impl Formatted {
    /// # Safety
    /// The format stays as it is until the statement ends.
    pub unsafe fn begin(unit: Unit, format: *const u8, length: usize) -> *mut Self {
        // SAFETY: the text outlives the statement.
        let format = Format::new(unsafe { slice::from_raw_parts(format, length) });
        let (bytes, position) = (Stack::EMPTY, 0);
        boxed(Self {
            line: Line {
                unit,
                bytes,
                position,
            },
            format,
        })
    }

    fn edit(&mut self) -> Edit {
        or_stop(self.format.next(&mut self.line, false)).unwrap_or_default()
    }
}

impl Statement for Formatted {
    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn value(&mut self, value: Value, bytes: u32) {
        let edit = self.edit();
        or_stop(match value {
            Value::Logical(is_true) => edit.logical(&mut self.line, is_true),
            Value::Integer(number) => edit.integer(&mut self.line, number, bytes),
            Value::Real(real) => edit.real(&mut self.line, real),
            Value::Complex(real, imaginary) => (edit.real(&mut self.line, real))
                .and_then(|()| self.edit().real(&mut self.line, imaginary)),
        });
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    fn string(&mut self, string: &[u8]) {
        or_stop(self.edit().string(&mut self.line, string));
    }

    fn end(&mut self) {
        or_stop(self.format.next(&mut self.line, true));
        // An open record keeps the blanks that it has skipped.
        if self.format.stays && self.line.position > self.line.bytes.length() {
            self.line.position -= 1;
            self.line.put(b' ');
        }
        self.line.write(!self.format.stays);
    }
}

/// # Safety
/// `statement` came from a `begin`, and nothing uses it again.
pub unsafe fn end(statement: &mut impl Statement) {
    statement.end();
    // SAFETY: the caller gives it up.
    unsafe { free((&raw mut *statement).cast()) };
}

/// Stops the kernel, with the words that the host would print.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn stop(is_error: bool, code: i32, words: &[u8]) -> ! {
    // SAFETY: the block is new.
    let text = unsafe { &mut *boxed(Text::EMPTY) };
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
