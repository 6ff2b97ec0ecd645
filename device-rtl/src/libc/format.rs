//! The conversions of `snprintf`.

use super::digits::{Digits, Sink, length};

/// The arguments that follow a format.
pub trait Arguments {
    fn int(&mut self) -> i32;
    fn long(&mut self) -> i64;
    fn double(&mut self) -> f64;
    /// Takes a pointer to a string, and returns up to `most` of its characters.
    fn string(&mut self, most: usize) -> &[u8];
}

/// A conversion that is not there: `%n`, `%a`, `L`, wide characters or a numbered argument.
#[derive(Debug)]
pub struct Unknown;

#[derive(Default)]
struct Conversion {
    is_left: bool,
    has_zeros: bool,
    is_alternate: bool,
    /// What stands for a plus.
    plus: &'static [u8],
    width: i32,
    precision: Option<i32>,
    bits: u32,
    letter: u8,
}

pub fn write(
    to: &mut impl Sink,
    mut format: &[u8],
    arguments: &mut impl Arguments,
) -> Result<(), Unknown> {
    while let Some(&byte) = format.split_off_first() {
        match byte {
            b'%' => Conversion::read(&mut format, arguments).write(to, arguments)?,
            _ => to.put(byte),
        }
    }
    Ok(())
}

impl Conversion {
    fn read(format: &mut &[u8], arguments: &mut impl Arguments) -> Self {
        let mut it = Self {
            bits: 32,
            ..Self::default()
        };
        while let Some(&byte) = format.split_off_first() {
            match (byte, &mut it.precision) {
                (b'-', _) => it.is_left = true,
                (b'+', _) => it.plus = b"+",
                (b' ', _) if it.plus.is_empty() => it.plus = b" ",
                (b' ', _) => {}
                (b'#', _) => it.is_alternate = true,
                (b'0', None) if it.width == 0 => it.has_zeros = true,
                (b'0'..=b'9', None) => it.width = it.width * 10 + i32::from(byte - b'0'),
                (b'0'..=b'9', Some(number)) => *number = *number * 10 + i32::from(byte - b'0'),
                (b'.', _) => it.precision = Some(0),
                (b'*', None) => {
                    let width = arguments.int();
                    (it.width, it.is_left) = (width.wrapping_abs(), it.is_left || width < 0);
                }
                (b'*', _) => it.precision = Some(arguments.int()).filter(|&it| it >= 0),
                (b'h', _) => it.bits /= 2,
                (b'l' | b'j' | b'z' | b't', _) => it.bits = 64,
                _ => {
                    it.letter = byte;
                    break;
                }
            }
        }
        it
    }

    /// Writes what stands before `length` characters. Returns how many blanks follow them.
    fn open(&self, to: &mut impl Sink, prefix: &[u8], length: i32, has_zeros: bool) -> i32 {
        let spare = self.width - prefix.len() as i32 - length;
        let before = if self.is_left { 0 } else { spare };
        to.repeat(b' ', if has_zeros { 0 } else { before });
        to.put_all(prefix);
        to.repeat(b'0', if has_zeros { before } else { 0 });
        spare - before
    }

    fn text(&self, to: &mut impl Sink, prefix: &[u8], text: &[u8]) -> i32 {
        let after = self.open(to, prefix, text.len() as i32, false);
        to.put_all(text);
        after
    }

    fn write(&self, to: &mut impl Sink, arguments: &mut impl Arguments) -> Result<(), Unknown> {
        let after = match (self.letter, self.bits) {
            (b'%', _) => self.text(to, b"", b"%"),
            (b'c', 32) => self.text(to, b"", &[arguments.int() as u8]),
            (b's', 32) => {
                let most = self.precision.map_or(usize::MAX, |it| it as usize);
                self.text(to, b"", arguments.string(most))
            }
            (b'p', _) => match arguments.long() {
                0 => self.text(to, b"", b"(nil)"),
                address => self.integer(to, address, 64),
            },
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', bits @ (8 | 16 | 32 | 64)) => {
                let number = if bits == 64 {
                    arguments.long()
                } else {
                    arguments.int().into()
                };
                self.integer(to, number, bits)
            }
            (b'e'..=b'g' | b'E'..=b'G', _) => self.real(to, arguments.double()),
            _ => return Err(Unknown),
        };
        to.repeat(b' ', after);
        Ok(())
    }

    fn sign(&self, is_negative: bool) -> &'static [u8] {
        if is_negative { b"-" } else { self.plus }
    }

    fn integer(&self, to: &mut impl Sink, number: i64, bits: u32) -> i32 {
        let raised = number << (64 - bits);
        let (signed, unsigned) = (raised >> (64 - bits), raised as u64 >> (64 - bits));
        let is_marked = self.is_alternate && unsigned != 0;
        let (size, base, prefix): (_, _, &[u8]) = match self.letter {
            b'd' | b'i' => (signed.unsigned_abs(), 10, self.sign(signed < 0)),
            b'u' => (unsigned, 10, b""),
            b'o' => (unsigned, 8, b""),
            b'X' => (unsigned, 16, if is_marked { b"0X" } else { b"" }),
            b'x' if !is_marked => (unsigned, 16, b""),
            _ => (unsigned, 16, b"0x"),
        };
        let least = length(size, base) + i32::from(self.is_alternate && base == 8);
        let count = least.max(self.precision.unwrap_or(1));
        let after = self.open(
            to,
            prefix,
            count,
            self.has_zeros && self.precision.is_none(),
        );
        to.put_number(size, base, count, b'A' | self.letter & 32);
        after
    }

    fn real(&self, to: &mut impl Sink, value: f64) -> i32 {
        let (sign, lower_case) = (self.sign(value.is_sign_negative()), self.letter & 32);
        if !value.is_finite() {
            let word = if value.is_nan() { b"NAN" } else { b"INF" };
            return self.text(to, sign, &word.map(|it| it | lower_case));
        }
        let (mut digits, style) = (Digits::of(value), self.letter | 32);
        let mut decimals = self.precision.unwrap_or(6);
        if style == b'g' {
            decimals = (decimals - 1).max(0);
        }
        digits.round(if style == b'f' { 0 } else { digits.top() } - decimals);
        let top = digits.top();
        let is_plain = style == b'f' || style == b'g' && (-4..=decimals).contains(&top);
        // The power of ten of the digit before the point.
        let point = if is_plain { 0 } else { top };
        if style == b'g' {
            decimals += point - top;
            while decimals > 0 && !self.is_alternate && digits.at(point - decimals) == 0 {
                decimals -= 1;
            }
        }
        let whole = (top - point).max(0) + 1;
        let points = i32::from(decimals > 0 || self.is_alternate);
        let power = u64::from(top.unsigned_abs());
        let tail = if is_plain {
            0
        } else {
            2 + length(power, 10).max(2)
        };

        let after = self.open(to, sign, whole + points + decimals + tail, self.has_zeros);
        to.put_digits(&digits, point + whole - 1, whole);
        to.repeat(b'.', points);
        to.put_digits(&digits, point - 1, decimals);
        if !is_plain {
            to.put_all(&[b'E' | lower_case, if top < 0 { b'-' } else { b'+' }]);
            to.put_number(power, 10, tail - 2, 0);
        }
        after
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, CString, c_char};

    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;

    unsafe extern "C" {
        fn snprintf(to: *mut c_char, room: usize, format: *const c_char, ...) -> i32;
    }

    const WORDS: &CStr = c"some words";

    /// One argument, whichever way it is asked for.
    struct One(i64, f64);

    impl Arguments for One {
        fn int(&mut self) -> i32 {
            self.0 as i32
        }

        fn long(&mut self) -> i64 {
            self.0
        }

        fn double(&mut self) -> f64 {
            self.1
        }

        fn string(&mut self, most: usize) -> &[u8] {
            &WORDS.to_bytes()[..most.min(WORDS.count_bytes())]
        }
    }

    fn compare(format: String, mut one: One) {
        let (mut ours, mut theirs) = (Vec::new(), [0; 2000]);
        write(&mut ours, format.as_bytes(), &mut one).unwrap();
        let (text, to) = (CString::new(&*format).unwrap(), theirs.as_mut_ptr());
        // SAFETY: the conversion finds its argument in the first register of its kind.
        let theirs = unsafe {
            match format.contains('s') {
                true => snprintf(to, 2000, text.as_ptr(), WORDS.as_ptr()),
                false if format.contains(['e', 'E', 'f', 'g', 'G']) => {
                    snprintf(to, 2000, text.as_ptr(), one.1)
                }
                false => snprintf(to, 2000, text.as_ptr(), one.0),
            };
            CStr::from_ptr(to).to_string_lossy()
        };
        assert_eq!(String::from_utf8_lossy(&ours), theirs, "{format} {}", one.1);
    }

    fn conversion() -> impl Strategy<Value = String> {
        let flags = subsequence(&["-", "+", " ", "#", "0"], 0..4);
        let precision = select(&["", ".", ".1", ".3", ".17", ".40", ".1100"]);
        let letters = "d hhd hu lld zu o lx X s e E f g G lf".split(' ');
        let letter = select(Vec::from_iter(letters));
        (flags, select(&["", "4", "25"]), precision, letter).prop_map(
            |(flags, width, precision, letter)| {
                format!("<%{}{width}{precision}{letter}%%>", flags.concat())
            },
        )
    }

    fn real() -> impl Strategy<Value = f64> {
        let ties = (-4000..4000).prop_map(|it| f64::from(it) / 16.0);
        let edges = select(vec![
            f64::MAX,
            5e-324,
            f64::MIN_POSITIVE.next_down(),
            9.9999,
            1e-4,
        ]);
        prop_oneof![prop::num::f64::ANY, -2.0..2.0, ties, edges]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_text_is_the_hosts(
            all in prop::collection::vec((conversion(), any::<i64>(), 0..64, real()), 30),
        ) {
            for (format, number, shift, real) in all {
                compare(format, One(number >> shift, real));
            }
        }
    }

    #[test]
    fn what_is_not_there_is_an_error() {
        for format in ["%n", "%a", "%Lf", "%ls", "%1$d", "%"] {
            assert!(write(&mut Vec::new(), format.as_bytes(), &mut One(0, 0.0)).is_err());
        }
    }
}
