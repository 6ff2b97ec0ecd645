//! Tracks uninitialised bits through registers.
//!
//! Copying such bits is legal, as with padding, so an interpreter only propagates them, and calls
//! [`Context::require_defined`](crate::Context::require_defined) where they would decide a branch
//! or an address. The rules work bit by bit, since compilers pack defined and undefined fields
//! into one register. Moves, shifts by a defined amount and permutations need no rule: apply the
//! operation itself to the undefined bits.

use crate::Lanes;

/// A value with a mask of the bits in it that are undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub bits: u64,
    pub undefined: u64,
}

impl Word {
    #[inline]
    pub fn defined(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    /// Applies a function that only moves, copies or clears bits.
    #[inline]
    pub fn map(self, function: impl Fn(u64) -> u64) -> Self {
        Self {
            bits: function(self.bits),
            undefined: function(self.undefined),
        }
    }

    /// Combines two words that occupy different bits.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self {
            bits: self.bits | other.bits,
            undefined: self.undefined | other.undefined,
        }
    }

    fn lowest(self) -> u64 {
        self.bits & !self.undefined
    }

    fn highest(self) -> u64 {
        self.bits | self.undefined
    }
}

/// The undefined bits of `a & b`: a defined zero decides its bit.
pub fn and(a: Word, b: Word) -> u64 {
    (a.undefined | b.undefined) & a.highest() & b.highest()
}

/// The undefined bits of `a | b`: a defined one decides its bit.
pub fn or(a: Word, b: Word) -> u64 {
    (a.undefined | b.undefined) & !a.lowest() & !b.lowest()
}

/// The undefined bits of `a + b`: those of the operands, and those that a carry can reach.
pub fn add(a: Word, b: Word) -> u64 {
    let carries = a.lowest().wrapping_add(b.lowest()) ^ a.highest().wrapping_add(b.highest());
    a.undefined | b.undefined | carries
}

/// For results whose low bits depend only on the operands' low bits, as a product's do.
pub fn upward(undefined: u64) -> u64 {
    undefined | undefined.wrapping_neg()
}

/// For results in which every bit depends on every operand bit.
pub fn all(undefined: u64) -> u64 {
    if undefined == 0 { 0 } else { u64::MAX }
}

/// Whether `a == b` is undefined. It is not if they differ in a defined bit.
pub fn equality(a: Word, b: Word) -> bool {
    let undefined = a.undefined | b.undefined;
    undefined != 0 && (a.bits ^ b.bits) & !undefined == 0
}

/// Whether an unsigned `compare`, one of `<`, `<=`, `>` and `>=`, is undefined.
/// For a signed one, flip the sign bits first.
pub fn ordering(a: Word, b: Word, compare: impl Fn(u64, u64) -> bool) -> bool {
    compare(a.lowest(), b.highest()) != compare(a.highest(), b.lowest())
}

/// The undefined bits of a choice between `a` and `b` by an undefined condition.
pub fn either(a: Word, b: Word) -> u64 {
    a.undefined | b.undefined | (a.bits ^ b.bits)
}

#[derive(Clone, Copy)]
struct Summary {
    /// Lanes with any undefined bit.
    any: Lanes,
    /// Those of `any` that also have defined bits. Their masks are in `partial`.
    mixed: Lanes,
}

const UNWRITTEN: Summary = Summary {
    any: Lanes::ALL,
    mixed: Lanes::NONE,
};

/// The undefined bits of a warp's registers. In the usual case, where an instruction's operands
/// are all defined, it costs one [`Self::lanes`] for each and one [`Self::define`].
pub struct Registers {
    summaries: Vec<Summary>,
    partial: Vec<u64>,
    warp_size: usize,
}

impl Registers {
    /// `count` registers of up to 64 bits, all undefined.
    pub fn new(count: usize, warp_size: usize) -> Self {
        Self {
            summaries: vec![UNWRITTEN; count],
            partial: Vec::new(),
            warp_size,
        }
    }

    /// Adds undefined registers until there are at least `count`.
    pub fn grow(&mut self, count: usize) {
        self.summaries
            .resize(count.max(self.summaries.len()), UNWRITTEN);
    }

    /// The lanes in which `register` has any undefined bit.
    #[inline]
    pub fn lanes(&self, register: usize) -> Lanes {
        self.summaries[register].any
    }

    #[inline]
    pub fn bits(&self, register: usize, lane: usize) -> u64 {
        let summary = self.summaries[register];
        if !summary.any.contains(lane) {
            0
        } else if summary.mixed.contains(lane) {
            self.partial[register * self.warp_size + lane]
        } else {
            u64::MAX
        }
    }

    #[inline]
    pub fn define(&mut self, register: usize, lanes: Lanes) {
        self.summaries[register].any -= lanes;
    }

    /// Makes every bit undefined.
    #[inline]
    pub fn forget(&mut self, register: usize, lanes: Lanes) {
        self.summaries[register].any |= lanes;
        self.summaries[register].mixed -= lanes;
    }

    /// As [`Self::forget`], for the registers of a new frame.
    #[inline]
    pub fn forget_all(&mut self, registers: std::ops::Range<usize>, lanes: Lanes) {
        for summary in &mut self.summaries[registers] {
            summary.any |= lanes;
            summary.mixed -= lanes;
        }
    }

    #[inline]
    pub fn set(&mut self, register: usize, lane: usize, undefined: u64) {
        let only = Lanes::only(lane);
        match undefined {
            0 => self.define(register, only),
            u64::MAX => self.forget(register, only),
            _ => {
                self.partial
                    .resize(self.summaries.len() * self.warp_size, 0);
                self.partial[register * self.warp_size + lane] = undefined;
                self.summaries[register].any |= only;
                self.summaries[register].mixed |= only;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// A word with few undefined bits, and another value that it could have held.
    fn word() -> impl Strategy<Value = (Word, u64)> {
        any::<[u8; 4]>().prop_map(|bytes| {
            let [bits, a, b, flips] = bytes.map(u64::from);
            (
                Word {
                    bits,
                    undefined: a & b,
                },
                bits ^ (flips & a & b),
            )
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4096, ..Default::default() })]

        #[test]
        fn defined_bits_do_not_depend_on_undefined_ones((a, x) in word(), (b, y) in word()) {
            prop_assert_eq!(((a.bits & b.bits) ^ (x & y)) & !and(a, b), 0);
            prop_assert_eq!(((a.bits | b.bits) ^ (x | y)) & !or(a, b), 0);
            prop_assert_eq!(((a.bits + b.bits) ^ (x + y)) & !add(a, b), 0);
            prop_assert_eq!(((a.bits * b.bits) ^ (x * y)) & !upward(a.undefined | b.undefined), 0);
            prop_assert!(equality(a, b) || (a.bits == b.bits) == (x == y));
            prop_assert!(ordering(a, b, |p, q| p < q) || (a.bits < b.bits) == (x < y));
        }
    }

    #[test]
    fn masking_removes_undefined_bits() {
        let padded = Word {
            bits: 0xab07,
            undefined: 0xff00,
        };
        assert_eq!(
            and(
                padded,
                Word {
                    bits: 0xff,
                    undefined: 0
                }
            ),
            0
        );
        assert_eq!(
            or(
                padded,
                Word {
                    bits: 0xf000,
                    undefined: 0
                }
            ),
            0x0f00
        );
        assert!(!equality(padded, Word::default()));
    }
}
