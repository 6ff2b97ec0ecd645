//! Intrinsics of strings. flang frees each result.

use core::iter::empty;
use core::slice::from_raw_parts;

use super::Source;
use crate::fortran::array::{Array, Element, copy};
use crate::fortran::strings;

/// Returns how many blanks the text starts with.
fn blanks<'a>(text: impl Iterator<Item = &'a u8>) -> usize {
    text.take_while(|&&it| it == b' ').count()
}

/// Moves each string to the left or to the right of its room.
#[inline(always)]
unsafe fn adjust(result: Array, strings: Array, is_right: bool) {
    unsafe {
        result.make(strings.element_type(), strings.extents());
        for place in 0..result.size() {
            let (to, text) = (result.element(place), strings.text(place));
            let (skipped, added) = match is_right {
                true => (0, blanks(text.iter().rev())),
                false => (blanks(text.iter()), 0),
            };
            copy(to, added, to, 0);
            let from = text.as_ptr().add(skipped);
            copy(
                to.add(added),
                text.len() - added,
                from,
                text.len() - skipped,
            );
        }
    }
}

entries! {
    _FortranACharacterCompareScalar1(left: *const u8, right: *const u8, left_length: usize, right_length: usize) -> i32 {
        strings::compare(from_raw_parts(left, left_length), from_raw_parts(right, right_length)) as i32
    }

    _FortranAIndex1(text: *const u8, length: usize, part: *const u8, part_length: usize, back: bool) -> usize {
        strings::index(from_raw_parts(text, length), from_raw_parts(part, part_length), back)
    }

    _FortranAScan1(text: *const u8, length: usize, set: *const u8, set_length: usize, back: bool) -> usize {
        strings::find(from_raw_parts(text, length), from_raw_parts(set, set_length), true, back)
    }

    _FortranAVerify1(text: *const u8, length: usize, set: *const u8, set_length: usize, back: bool) -> usize {
        strings::find(from_raw_parts(text, length), from_raw_parts(set, set_length), false, back)
    }

    _FortranATrim(result: Array, string: Array, _file: Source, _line: i32) {
        let text = string.text(0);
        result.make(Element::string(1, (text.len() - blanks(text.iter().rev())) as i64), empty());
        result.copy_element(0, string, 0);
    }

    _FortranARepeat(result: Array, string: Array, copies: i64, _file: Source, _line: i32) {
        let (text, copies) = (string.text(0), copies.max(0) as usize);
        result.make(Element { bytes: text.len() * copies, ..string.element_type() }, empty());
        for index in 0..copies {
            copy(result.header().base.add(index * text.len()), text.len(), text.as_ptr(), text.len());
        }
    }

    _FortranAAdjustl(result: Array, strings: Array, _file: Source, _line: i32) { adjust(result, strings, false) }
    _FortranAAdjustr(result: Array, strings: Array, _file: Source, _line: i32) { adjust(result, strings, true) }
}
