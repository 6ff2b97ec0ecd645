//! All decimal digits of a real, for output with a given precision.

const WORD: u64 = 1_000_000_000;
const DIGITS_IN_WORD: i32 = 9;

/// A whole number of up to 767 digits, with room for rounding, times a power of ten.
pub struct Digits {
    /// The lowest is first.
    words: [u32; 87],
    used: usize,
    /// The power of ten of the last digit.
    pub unit: i32,
}

fn ten_to(power: i32) -> u32 {
    (0..power).fold(1, |product, _| product * 10)
}

impl Digits {
    /// Returns `number * 10^unit`.
    #[inline(always)]
    pub fn new(number: u64, unit: i32) -> Self {
        let mut digits = Self {
            words: [0; _],
            used: 0,
            unit,
        };
        digits.scale(0, 1, number);
        digits
    }

    /// Ignores the sign of `value`, which is finite.
    #[inline(always)]
    pub fn of(value: f64) -> Self {
        let (mantissa, power) = split(value.abs().to_bits(), 52, -1074);
        let zeros = mantissa.trailing_zeros().min(63);
        let power = if mantissa == 0 {
            0
        } else {
            power + zeros as i32
        };
        let mut digits = Self::new(mantissa >> zeros, power.min(0));
        // A half is 5 tenths.
        let (base, mut rest) = (if power < 0 { 5 } else { 2 }, power.abs());
        while rest > 0 {
            digits.scale(0, (0..rest.min(13)).fold(1, |all, _| all * base), 0);
            rest -= 13;
        }
        digits
    }

    /// Multiplies the words from `first` on by `factor`, and adds `carry` to them.
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    fn scale(&mut self, first: usize, factor: u64, mut carry: u64) {
        let mut index = first;
        while let Some(word) = self.words.get_mut(index)
            && (index < self.used || carry != 0)
        {
            carry += u64::from(*word) * factor;
            (*word, carry) = ((carry % WORD) as u32, carry / WORD);
            index += 1;
        }
        self.used = self.used.max(index);
    }

    /// Returns the digit that counts `10^power`.
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    pub fn at(&self, power: i32) -> u8 {
        let place = power - self.unit;
        let word = self.words.get((place / DIGITS_IN_WORD) as usize);
        let word = word.filter(|_| place >= 0).unwrap_or(&0);
        let leading = word.checked_div(ten_to(place % DIGITS_IN_WORD));
        (leading.unwrap_or(0) % 10) as u8
    }

    pub fn is_zero(&self) -> bool {
        self.used == 0
    }

    /// Returns the power of ten of the first digit, and 0 for zero.
    pub fn top(&self) -> i32 {
        let Some(&word) = self.words.get(self.used.wrapping_sub(1)) else {
            return 0;
        };
        let below = (self.used as i32 - 1) * DIGITS_IN_WORD;
        self.unit + below + word.checked_ilog10().unwrap_or(0) as i32
    }

    /// Rounds to a multiple of `10^power`, and a tie to an even one. The digits below that are then
    /// of no use.
    #[cfg_attr(gpu, unsafe(link_section = "lanework.noinline"), inline(never))]
    pub fn round(&mut self, power: i32) {
        let is_beyond_tie = || (self.unit..power - 1).rev().any(|it| self.at(it) != 0);
        let goes_up = match self.at(power - 1) {
            5 => self.at(power) % 2 == 1 || is_beyond_tie(),
            next => next > 5,
        };
        if goes_up {
            let place = power - self.unit;
            let one = ten_to(place % DIGITS_IN_WORD).into();
            self.scale((place / DIGITS_IN_WORD) as usize, 1, one);
        }
    }
}

/// Returns `m` and `e` of a finite `m * 2^e`, from its bits without the sign.
pub fn split(bits: u64, fraction_bits: u32, least_exponent: i32) -> (u64, i32) {
    let (biased, one) = ((bits >> fraction_bits) as i32, 1 << fraction_bits);
    match biased {
        0 => (bits, least_exponent),
        _ => (bits & (one - 1) | one, least_exponent + biased - 1),
    }
}

/// Where text goes.
pub trait Sink {
    fn put(&mut self, byte: u8);

    fn repeat(&mut self, byte: u8, count: i32) {
        (0..count).for_each(|_| self.put(byte));
    }

    fn put_all(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.put(byte));
    }

    /// Writes `count` digits, from that of `10^first` down.
    fn put_digits(&mut self, digits: &Digits, first: i32, count: i32) {
        (0..count).for_each(|place| self.put(b'0' + digits.at(first - place)));
    }

    /// Writes the last `count` digits of `number`, with `ten` as the digit after 9.
    fn put_number(&mut self, number: u64, base: u64, count: i32, ten: u8) {
        let needed = length(number, base);
        self.repeat(b'0', count - needed);
        let mut weight = (1..count.min(needed)).fold(1, |all, _| all * base);
        while let Some(leading) = number.checked_div(weight).filter(|_| count.min(needed) > 0) {
            let digit = leading.checked_rem(base).unwrap_or(0) as u8;
            self.put(if digit < 10 {
                b'0' + digit
            } else {
                ten + digit - 10
            });
            weight = weight.checked_div(base).unwrap_or(0);
        }
    }
}

/// Returns how many digits `number` has. Zero has none.
pub fn length(mut number: u64, base: u64) -> i32 {
    let mut count = 0;
    while number != 0 {
        (number, count) = (number.checked_div(base).unwrap_or(0), count + 1);
    }
    count
}

#[cfg(test)]
impl Sink for Vec<u8> {
    fn put(&mut self, byte: u8) {
        self.push(byte);
    }
}
