//! List-directed output, laid out as flang's library does on the host.

use super::decimal::Decimal;

/// The longest record. The rest of a statement goes on in a new one.
const WIDTH: usize = 79;

/// Up to a record of text, which ends in NUL.
#[derive(Clone, Copy)]
pub struct Text {
    bytes: [u8; WIDTH + 1],
    length: usize,
}

/// An item of an output list, other than a string.
#[derive(Clone, Copy)]
pub enum Value {
    Logical(bool),
    Integer(i64),
    Real(Real),
    Complex(Real, Real),
}

#[derive(Clone, Copy)]
pub enum Real {
    Single(f32),
    Double(f64),
}

impl Real {
    pub fn widened(self) -> f64 {
        match self {
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

impl Text {
    pub const EMPTY: Self = Self {
        bytes: [0; _],
        length: 0,
    };

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.min(WIDTH)]
    }

    /// Drops what does not fit.
    pub fn push(&mut self, text: &[u8]) {
        for &byte in text {
            if self.length < WIDTH {
                self.bytes[self.length] = byte;
                self.length += 1;
            }
        }
    }

    fn push_digits(&mut self, number: u64) {
        let mut weight = 10u64.pow(number.checked_ilog10().unwrap_or(0));
        while let Some(leading) = number.checked_div(weight) {
            self.push(&[b'0' + (leading % 10) as u8]);
            weight /= 10;
        }
    }

    pub fn push_integer(&mut self, number: i64) {
        self.push(if number < 0 { b"-" } else { b"" });
        self.push_digits(number.unsigned_abs());
    }

    fn push_value(&mut self, value: Value) {
        match value {
            Value::Logical(is_true) => self.push(if is_true { b"T" } else { b"F" }),
            Value::Integer(number) => self.push_integer(number),
            Value::Real(real) => self.push_real(real),
            Value::Complex(real, imaginary) => {
                for (before, part) in [(b"(", real), (b",", imaginary)] {
                    self.push(before);
                    self.push_real(part);
                }
                self.push(b")");
            }
        }
    }

    fn push_real(&mut self, real: Real) {
        let value = real.widened();
        if value.is_nan() {
            return self.push(b"NaN");
        }
        self.push(if value.is_sign_negative() { b"-" } else { b"" });
        let (Decimal { digits, exponent }, precision) = match real {
            _ if value.is_infinite() => return self.push(b"Inf"),
            _ if value == 0.0 => return self.push(b"0."),
            Real::Single(value) => (Decimal::of_single(value), 6),
            Real::Double(value) => (Decimal::of_double(value), 15),
        };
        let is_plain = (0..=precision).contains(&exponent);
        let whole = if is_plain { exponent as usize } else { 1 };
        let mut all = Self::EMPTY;
        all.push_digits(digits);
        for place in 0..whole {
            self.push(&[*all.bytes().get(place).unwrap_or(&b'0')]);
        }
        self.push(b".");
        self.push(all.bytes().get(whole..).unwrap_or_default());
        if !is_plain {
            let power = (exponent - 1).unsigned_abs();
            self.push(if exponent > 0 { b"E+" } else { b"E-" });
            self.push(if power < 10 { b"0" } else { b"" });
            self.push_digits(power.into());
        }
    }
}

/// An output statement that is under way. Its methods hand each full record to `write`.
pub struct Listing {
    pub record: Text,
    follows_string: bool,
}

impl Listing {
    pub const EMPTY: Self = Self {
        record: Text::EMPTY,
        follows_string: false,
    };

    /// Makes room for `length` bytes, after a blank if there is to be one.
    fn separate(&mut self, length: usize, is_joined: bool, mut write: impl FnMut(&Text)) {
        if self.record.length + usize::from(!is_joined) + length > WIDTH {
            write(&self.record);
            self.record = Text::EMPTY;
        }
        if !is_joined || self.record.length == 0 {
            self.record.push(b" ");
        }
    }

    pub fn value(&mut self, value: Value, write: impl FnMut(&Text)) {
        let mut text = Text::EMPTY;
        text.push_value(value);
        self.separate(text.length, false, write);
        self.record.push(text.bytes());
        self.follows_string = false;
    }

    pub fn string(&mut self, string: &[u8], mut write: impl FnMut(&Text)) {
        self.separate(string.len().min(1), self.follows_string, &mut write);
        for &byte in string {
            self.separate(1, true, &mut write);
            self.record.push(&[byte]);
        }
        self.follows_string = true;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use proptest::prelude::*;

    use super::*;

    fn shown(text: &Text) -> String {
        String::from_utf8(text.bytes().into()).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_listed_reads_back(items in prop::collection::vec((any::<i64>(), prop::num::f64::ANY, -1e7..1e7f32), 0..9)) {
            let (mut listing, all) = (Listing::EMPTY, RefCell::new(String::new()));
            let write = |record: &Text| all.borrow_mut().push_str(&shown(record));
            for &(integer, double, single) in &items {
                listing.value(Value::Integer(integer), write);
                listing.value(Value::Real(Real::Double(double)), write);
                listing.value(Value::Real(Real::Single(single)), write);
            }
            write(&listing.record);
            let all = all.take();
            let mut words = all.split(' ').skip(1);
            for (integer, double, single) in items {
                assert_eq!(words.next().unwrap().parse(), Ok(integer));
                let read: f64 = words.next().unwrap().parse().unwrap();
                assert!(read.to_bits() == double.to_bits() || read.is_nan() && double.is_nan());
                assert_eq!(words.next().unwrap().parse(), Ok(single));
            }
            assert_eq!(words.next(), None);
        }
    }
}
