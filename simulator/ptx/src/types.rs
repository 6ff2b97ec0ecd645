//! PTX's fundamental types.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Also untyped bits and predicates.
    Unsigned,
    Signed,
    Float,
    BrainFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    /// The width of one element.
    pub bits: u8,
    /// Whether two elements share a register, as in `f16x2`.
    pub packed: bool,
}

impl Type {
    pub const PREDICATE: Self = Self::unsigned(1);
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);
    pub const F32: Self = Self {
        class: Class::Float,
        ..Self::U32
    };
    pub const F64: Self = Self {
        class: Class::Float,
        ..Self::U64
    };

    pub const fn unsigned(bits: u8) -> Self {
        Self {
            class: Class::Unsigned,
            bits,
            packed: false,
        }
    }

    /// Reads a name without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        if name == "pred" {
            return Some(Self::PREDICATE);
        }
        let (name, packed) = name
            .strip_suffix("x2")
            .map_or((name, false), |name| (name, true));
        let (class, bits) = match name.split_at(name.find(|c: char| c.is_ascii_digit())?) {
            ("b", bits @ "128") | ("b" | "u", bits @ ("8" | "16" | "32" | "64")) => {
                (Class::Unsigned, bits)
            }
            ("s", bits @ ("8" | "16" | "32" | "64")) => (Class::Signed, bits),
            ("f", bits @ ("16" | "32" | "64")) => (Class::Float, bits),
            ("bf", bits @ "16") => (Class::BrainFloat, bits),
            _ => return None,
        };
        let bits = bits.parse().ok()?;
        (!packed || bits == 16 || bits == 32).then_some(Self {
            class,
            bits,
            packed,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::BrainFloat)
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn element(self) -> Self {
        Self {
            packed: false,
            ..self
        }
    }

    /// The width of the whole value.
    pub fn width(self) -> u8 {
        self.bits << u8::from(self.packed)
    }

    pub fn bytes(self) -> usize {
        usize::from(self.width()).div_ceil(8)
    }

    #[inline]
    pub fn mask(self) -> u64 {
        mask(self.bits)
    }

    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// Widens the low bits of `value` to 64, by sign for a signed type.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        let sign = if self.is_signed() { self.sign_bit() } else { 0 };
        ((value & self.mask()) ^ sign).wrapping_sub(sign)
    }

    /// The integer that the low bits of `value` stand for.
    #[inline]
    pub fn integer(self, value: u64) -> i128 {
        if self.is_signed() {
            (self.extend(value) as i64).into()
        } else {
            self.extend(value).into()
        }
    }

    /// The nearest integer of this type.
    pub fn saturate(self, value: i128) -> u64 {
        let lowest = if self.is_signed() {
            -i128::from(self.sign_bit())
        } else {
            0
        };
        value.clamp(lowest, lowest + i128::from(self.mask())) as u64
    }
}

/// The low `bits` bits.
#[inline]
pub fn mask(bits: u8) -> u64 {
    !u64::MAX.unbounded_shl(bits.into())
}
