//! Writes one value as its edit descriptor says, and as flang's library does on the host.

use super::decimal::Decimal;
use super::format::{Edit, Unusable};
use super::listing::Real;
use crate::libc::digits::{Digits, Sink, length};

impl Edit {
    fn room(self) -> i32 {
        self.width.unwrap_or(0)
    }

    fn sign(self, is_negative: bool) -> &'static [u8] {
        match () {
            _ if is_negative => b"-",
            _ if self.shows_plus => b"+",
            _ => b"",
        }
    }

    /// Writes what stands before `length` characters. If they do not fit, that is asterisks, and the
    /// result is false.
    fn open(self, to: &mut impl Sink, sign: &[u8], length: i32) -> bool {
        let spare = self.room() - sign.len() as i32 - length;
        let fits = spare >= 0 || self.room() == 0;
        to.repeat(
            if fits { b' ' } else { b'*' },
            if fits { spare } else { self.room() },
        );
        to.put_all(if fits { sign } else { b"" });
        fits
    }

    pub fn string(self, to: &mut impl Sink, text: &[u8]) -> Result<(), Unusable> {
        matches!(self.letter, b'A' | b'G')
            .then_some(())
            .ok_or(Unusable)?;
        let room = self.width.filter(|&it| it > 0).unwrap_or(text.len() as i32);
        to.repeat(b' ', room - text.len() as i32);
        to.put_all(text.get(..room as usize).unwrap_or(text));
        Ok(())
    }

    pub fn logical(self, to: &mut impl Sink, is_true: bool) -> Result<(), Unusable> {
        matches!(self.letter, b'L' | b'G')
            .then_some(())
            .ok_or(Unusable)?;
        to.repeat(b' ', self.room() - 1);
        to.put(if is_true { b'T' } else { b'F' });
        Ok(())
    }

    /// `bytes` is the integer's kind.
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    pub fn integer(self, to: &mut impl Sink, number: i64, bytes: u32) -> Result<(), Unusable> {
        let bits = number as u64 & u64::MAX >> (64 - 8 * bytes);
        let (size, base, sign): (_, _, &[u8]) = match self.letter {
            b'I' | b'G' => (number.unsigned_abs(), 10, self.sign(number < 0)),
            b'B' => (bits, 2, b""),
            b'O' => (bits, 8, b""),
            b'Z' => (bits, 16, b""),
            _ => return Err(Unusable),
        };
        let least = self.digits.filter(|_| self.letter != b'G').unwrap_or(1);
        match length(size, base).max(least) {
            0 => to.repeat(b' ', self.room().max(1)),
            count if self.open(to, sign, count) => to.put_number(size, base, count, b'A'),
            _ => {}
        }
        Ok(())
    }

    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    pub fn real(mut self, to: &mut impl Sink, real: Real) -> Result<(), Unusable> {
        let value = real.widened();
        match (self.letter, real) {
            (b'B' | b'O' | b'Z', Real::Single(it)) => {
                return self.integer(to, it.to_bits().into(), 4);
            }
            (b'B' | b'O' | b'Z', Real::Double(it)) => {
                return self.integer(to, it.to_bits() as i64, 8);
            }
            (b'A' | b'I' | b'L', _) => return Err(Unusable),
            _ if !value.is_finite() => {
                self.special(to, value);
                return Ok(());
            }
            _ => {}
        }
        let mut digits = match (self.digits, real) {
            _ if value == 0.0 || self.digits.is_some() => Digits::of(value),
            (_, Real::Single(it)) => shortest(Decimal::of_single(it)),
            (_, Real::Double(it)) => shortest(Decimal::of_double(it)),
        };
        let (sign, mut blanks) = (self.sign(value.is_sign_negative()), 0);
        if self.letter == b'G' {
            blanks = self.choose_style(&mut digits, real);
        }
        match self.letter {
            b'F' => self.fixed(to, sign, &mut digits),
            _ => self.scientific(to, sign, &mut digits),
        }
        to.repeat(b' ', blanks);
        Ok(())
    }

    fn special(self, to: &mut impl Sink, value: f64) {
        let sign = if value.is_nan() {
            b""
        } else {
            self.sign(value < 0.0)
        };
        let word = if value.is_nan() { b"NaN" } else { b"Inf" };
        if self.open(to, sign, word.len() as i32) {
            to.put_all(word);
        }
    }

    /// Makes `G` an `F` or an `E`. Returns how many blanks follow the number.
    fn choose_style(&mut self, digits: &mut Digits, real: Real) -> i32 {
        let precision = if let Real::Single(_) = real { 6 } else { 15 };
        let significant = self.digits.unwrap_or(precision);
        let mut rounded = Digits::of(real.widened());
        rounded.round(digits.top() + 1 - significant);
        let whole = rounded.top() + 1;
        if !(0..=significant).contains(&whole) || significant == 0 {
            self.letter = b'E';
            self.exponent_digits = self.exponent_digits.or((self.room() == 0).then_some(0));
            return 0;
        }
        (self.letter, self.scale) = (b'F', 0);
        self.digits = self.digits.map(|it| it - whole);
        if self.room() == 0 {
            return 0;
        }
        let blanks = 2 + self.exponent_digits.filter(|&it| it > 0).unwrap_or(2);
        self.width = Some((self.room() - blanks).max(1));
        blanks
    }

    /// Writes `whole` digits from that of `10^first` down, the point, and the `decimals`. Returns false
    /// if they do not fit, with a `tail` after them.
    fn mantissa(
        self,
        to: &mut impl Sink,
        sign: &[u8],
        digits: &Digits,
        [first, whole, decimals, tail]: [i32; 4],
    ) -> bool {
        let length = whole + 1 + decimals + tail;
        let has_room = self.room() > length + sign.len() as i32;
        let zeros = i32::from(whole == 0 && (has_room || decimals == 0));
        let fits = self.open(to, sign, zeros + length);
        if fits {
            to.repeat(b'0', zeros);
            to.put_digits(digits, first, whole);
            to.put(b'.');
            to.put_digits(digits, first - whole, decimals);
        }
        fits
    }

    fn fixed(self, to: &mut impl Sink, sign: &[u8], digits: &mut Digits) {
        digits.unit += self.scale;
        let decimals = self.digits.unwrap_or(-digits.unit).max(0);
        digits.round(-decimals);
        let whole = if digits.is_zero() {
            0
        } else {
            (digits.top() + 1).max(0)
        };
        self.mantissa(to, sign, digits, [whole - 1, whole, decimals, 0]);
    }

    fn scientific(self, to: &mut impl Sink, sign: &[u8], digits: &mut Digits) {
        // How many digits stand before the point. Below 0, so many zeros follow it.
        let leading = |digits: &Digits| match self.letter {
            b'S' => 1,
            b'N' => digits.top().rem_euclid(3) + 1,
            _ => self.scale,
        };
        let decimals = match self.digits {
            Some(it) if matches!(self.letter, b'E' | b'D') && self.scale > 0 => it + 1 - self.scale,
            Some(it) => it,
            None => digits.top() + 1 - digits.unit - leading(digits),
        };
        let decimals = decimals.max(0);
        digits.round(digits.top() + 1 - leading(digits) - decimals);
        let (leading, whole) = (leading(digits), leading(digits).max(0));
        let exponent = if digits.is_zero() {
            0
        } else {
            digits.top() + 1 - leading
        };

        let size = u64::from(exponent.unsigned_abs());
        let count = match self.exponent_digits {
            Some(0) => length(size, 10).max(1),
            Some(count) => count,
            None => length(size, 10).max(2),
        };
        if count < length(size, 10) {
            return to.repeat(b'*', self.room().max(1));
        }
        let letters = i32::from(self.exponent_digits.is_some() || count == 2);
        let first = digits.top() + whole - leading;
        if self.mantissa(
            to,
            sign,
            digits,
            [first, whole, decimals, letters + 1 + count],
        ) {
            to.repeat(if self.letter == b'D' { b'D' } else { b'E' }, letters);
            to.put(if exponent < 0 { b'-' } else { b'+' });
            to.put_number(size, 10, count, 0);
        }
    }
}

#[inline(always)]
fn shortest(Decimal { digits, exponent }: Decimal) -> Digits {
    Digits::new(digits, exponent - length(digits, 10))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written(letter: u8, width: i32, digits: usize, value: f64) -> String {
        let edit = Edit {
            letter,
            width: Some(width),
            digits: Some(digits as i32),
            exponent_digits: Some(3),
            ..Edit::default()
        };
        let mut text = Vec::new();
        edit.real(&mut text, Real::Double(value)).unwrap();
        String::from_utf8(text).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_digits_are_those_that_rust_prints(
            value in prop_oneof![-1e3..1e3, (-999..999).prop_map(|it| f64::from(it) / 8.0)],
            any in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL,
            digits in 1..20usize,
        ) {
            assert_eq!(written(b'F', 30, digits, value), format!("{value:30.digits$}"));
            let rounded: f64 = format!("{any:.digits$e}").parse().unwrap();
            assert_eq!(written(b'S', 0, digits, any).parse(), Ok(rounded));
            assert_eq!(written(b'E', 0, digits + 1, any).parse(), Ok(rounded));
        }

        #[test]
        fn a_field_has_its_width(
            value in prop::num::f64::ANY,
            letter in prop::sample::select(&b"DEFGNS"[..]),
            width in 6..30,
            digits in 1..9usize,
        ) {
            assert_eq!(written(letter, width, digits, value).len(), width as usize);
        }
    }
}
