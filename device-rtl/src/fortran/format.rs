//! Follows a format, and finds the edit descriptor for each item of an output list.

use crate::libc::digits::Sink;

/// How deep the groups of a format may nest, beside its own parentheses.
const DEPTH: usize = 8;

/// Where formatted output goes.
pub trait Record: Sink {
    /// Returns the column of the next character, from 0.
    fn position(&mut self) -> &mut usize;
    fn end_record(&mut self);
}

/// A format that is not valid, or that asks for what is not there.
#[derive(Debug)]
pub struct Unusable;

/// A data edit descriptor such as `ES12.4E3`, with the modes that are in force.
#[derive(Clone, Copy, Default)]
pub struct Edit {
    /// In upper case. `S` and `N` stand for `ES` and `EN`.
    pub letter: u8,
    pub width: Option<i32>,
    pub digits: Option<i32>,
    pub exponent_digits: Option<i32>,
    pub scale: i32,
    pub shows_plus: bool,
}

pub struct Format<'a> {
    text: &'a [u8],
    at: usize,
    /// For each open group: where its items start, and how often it is still to be repeated.
    groups: [(u32, i32); DEPTH],
    depth: usize,
    /// Where a format that has run out starts again.
    restart: usize,
    edit: Edit,
    repeats: i32,
    has_data: bool,
    /// `$` or `advance='no'` has asked to leave the last record open.
    pub stays: bool,
}

impl<'a> Format<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let at = text.iter().take_while(|&&it| it != b'(').count() + 1;
        Self {
            text,
            at,
            groups: [(0, 0); _],
            depth: 0,
            restart: at,
            edit: Edit::default(),
            repeats: 0,
            has_data: false,
            stays: false,
        }
    }

    /// Returns the next character but a blank, in upper case, or 0 at the end.
    fn peek(&mut self) -> u8 {
        while self.text.get(self.at) == Some(&b' ') {
            self.at += 1;
        }
        self.text.get(self.at).map_or(0, u8::to_ascii_uppercase)
    }

    fn accept(&mut self, wanted: u8) -> bool {
        let is_there = self.peek() == wanted;
        self.at += usize::from(is_there);
        is_there
    }

    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    fn number(&mut self) -> Option<i32> {
        let mut number = None;
        while let digit @ b'0'..=b'9' = self.peek() {
            number = Some(number.unwrap_or(0i32).wrapping_mul(10) + i32::from(digit - b'0'));
            self.at += 1;
        }
        number
    }

    /// Writes what stands before the next data edit descriptor, and returns that. Once the list
    /// `has_ended`, this returns nothing, and also stops at a colon and at the format's end.
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    pub fn next(
        &mut self,
        to: &mut impl Record,
        has_ended: bool,
    ) -> Result<Option<Edit>, Unusable> {
        while self.repeats == 0 {
            let start = self.at;
            let is_negative = !self.accept(b'+') && self.accept(b'-');
            let count = if self.accept(b'*') {
                Some(i32::MAX)
            } else {
                self.number()
            };
            let (letter, times) = (self.peek(), count.unwrap_or(1));
            self.at += 1;
            match letter {
                b',' => {}
                b'(' => {
                    *self.groups.get_mut(self.depth).ok_or(Unusable)? = (self.at as u32, times - 1);
                    if self.depth == 0 {
                        self.restart = start;
                    }
                    self.depth += 1;
                }
                b')' => match self.groups.get_mut(self.depth.wrapping_sub(1)) {
                    Some((_, ..=0)) => self.depth -= 1,
                    Some((_, left)) if *left == i32::MAX - 1 && !self.has_data => {
                        return Err(Unusable);
                    }
                    Some((start, left)) => (self.at, *left) = (*start as usize, *left - 1),
                    None if has_ended => return Ok(None),
                    None if !self.has_data => return Err(Unusable),
                    None => {
                        to.end_record();
                        (self.at, self.has_data) = (self.restart, false);
                    }
                },
                b':' if has_ended => return Ok(None),
                b':' => {}
                b'/' => (0..times).for_each(|_| to.end_record()),
                b'$' | b'\\' => self.stays = true,
                b'\'' | b'"' => self.string(to, letter)?,
                b'H' => {
                    to.put_all(
                        self.text
                            .get(self.at..self.at + times as usize)
                            .ok_or(Unusable)?,
                    );
                    self.at += times as usize;
                }
                b'X' => *to.position() += times as usize,
                b'T' => {
                    let (is_left, is_right) = (self.accept(b'L'), self.accept(b'R'));
                    let (columns, position) =
                        (self.number().ok_or(Unusable)? as usize, to.position());
                    *position = match () {
                        _ if is_left => position.saturating_sub(columns),
                        _ if is_right => *position + columns,
                        _ => columns.saturating_sub(1),
                    };
                }
                b'P' => self.edit.scale = if is_negative { -times } else { times },
                b'S' => self.edit.shows_plus = !self.accept(b'S') && self.accept(b'P'),
                // Blanks matter only to input, and the other two are the defaults.
                b'B' if self.accept(b'N') || self.accept(b'Z') => {}
                b'R' if self.accept(b'N') || self.accept(b'P') => {}
                b'D' if self.accept(b'P') => {}
                b'A' | b'B' | b'D'..=b'G' | b'I' | b'L' | b'O' | b'Z' => {
                    self.read_edit(letter)?;
                    (self.repeats, self.has_data) = (times, true);
                }
                _ => return Err(Unusable),
            }
        }
        self.repeats -= 1;
        Ok((!has_ended).then_some(self.edit))
    }

    fn read_edit(&mut self, letter: u8) -> Result<(), Unusable> {
        self.edit.letter = match (letter, self.peek()) {
            (b'E', second @ (b'S' | b'N')) => (second, self.at += 1).0,
            (b'E', b'X') | (b'D', b'C' | b'T') => return Err(Unusable),
            _ => letter,
        };
        self.edit.width = self.number();
        self.edit.digits = if self.accept(b'.') {
            self.number()
        } else {
            None
        };
        let has_exponent = matches!(letter, b'E' | b'G') && self.accept(b'E');
        self.edit.exponent_digits = if has_exponent { self.number() } else { None };
        Ok(())
    }

    fn string(&mut self, to: &mut impl Record, quote: u8) -> Result<(), Unusable> {
        loop {
            let byte = *self.text.get(self.at).ok_or(Unusable)?;
            self.at += 1;
            if byte == quote {
                if self.text.get(self.at) != Some(&quote) {
                    return Ok(());
                }
                self.at += 1;
            }
            to.put(byte);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[derive(Default)]
    struct Page(Vec<u8>, usize);

    impl Sink for Page {
        fn put(&mut self, byte: u8) {
            self.0.push(byte);
        }
    }

    impl Record for Page {
        fn position(&mut self) -> &mut usize {
            &mut self.1
        }

        fn end_record(&mut self) {
            self.0.push(b'\n');
        }
    }

    /// Returns the text, with the letter of its descriptor for each of so many items.
    fn follow(text: &str, items: usize) -> Result<String, Unusable> {
        let (mut format, mut page) = (Format::new(text.as_bytes()), Page::default());
        for item in 0..=items {
            let edit = format.next(&mut page, item == items)?;
            page.0.extend(edit.map(|it| it.letter));
        }
        Ok(String::from_utf8(page.0).unwrap())
    }

    #[test]
    fn a_format_starts_again_at_its_last_group() {
        assert_eq!(
            follow("('it''s', a, 2(i2, ':'), f3.1)", 6).unwrap(),
            "it'sAI:I:F\nI:I:"
        );
        assert_eq!(follow("(*(es9.2, :, ', '))", 3).unwrap(), "S, S, S");
        for text in [
            "('x')",
            "(i2, ('x'))",
            "(*('x'))",
            "(dt)",
            "(i2",
            "((((((((((i2))))))))))",
        ] {
            assert!(follow(text, 2).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn repeats_multiply(outer in 1..4usize, inner in 1..4usize, records in 1..4usize) {
            let record = format!("{}|", "I".repeat(inner)).repeat(outer);
            let got = follow(&format!("({outer}({inner}I3, '|'))"), outer * inner * records);
            assert_eq!(got.unwrap(), vec![record; records].join("\n"));
        }
    }
}
