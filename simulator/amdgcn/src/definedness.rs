//! Finds the bits of a result that depend on uninitialised bits of the operands.
//!
//! The operation is tried again with those bits set in other ways, and a bit of the result that
//! ever changes is uninitialised. This one rule is exact for bitwise operations, shifts, selects
//! and integer comparisons. It matters that it never overestimates: compilers do arithmetic on
//! whole registers of which only a part is meant.

use crate::registers::Word;

/// One way to set the uninitialised bits.
#[derive(Clone, Copy)]
pub enum Trial {
    /// All ones in the operands of this set, and all zeros in the others.
    Extreme(u8),
    Pattern(u64),
    /// Makes the first two operands as equal as they can be.
    Mirror,
}

/// Between them, these give each sign bit both values, with the other bits against it.
const PATTERNS: [u64; 8] = [
    0x8000_0000_0000_0000,
    0x7fff_ffff_ffff_ffff,
    0x0000_0000_8000_0000,
    0x7fff_ffff_7fff_ffff,
    0x5555_5555_5555_5555,
    0xaaaa_aaaa_aaaa_aaaa,
    0x3fe9_e377_3f9b_8000,
    0xc12a_6d01_c2b3_7fff,
];

/// The trials for an operation in which the operands of the set `doubtful` are affected.
pub fn trials(doubtful: u8) -> impl Iterator<Item = Trial> {
    let extremes = (0..=doubtful).filter(move |subset| subset & !doubtful == 0);
    extremes
        .map(Trial::Extreme)
        .chain(PATTERNS.map(Trial::Pattern))
        .chain([Trial::Mirror])
}

/// Applies `function` to three operands, and tracks their uninitialised bits.
#[inline]
pub fn apply<const N: usize>(
    operands: [Word; 3],
    function: impl Fn([u64; 3]) -> [u64; N],
) -> [Word; N] {
    let (bits, undefined) = (
        operands.map(|word| word.bits),
        operands.map(|word| word.undefined),
    );
    let mut results = function(bits).map(Word::defined);
    if undefined != [0; 3] {
        for trial in trials(0b111) {
            for (result, other) in results
                .iter_mut()
                .zip(function(trial.apply(bits, undefined)))
            {
                result.undefined |= result.bits ^ other;
            }
        }
    }
    results
}

impl Trial {
    /// Returns the operands with their uninitialised bits replaced.
    #[inline]
    pub fn apply<const N: usize>(self, mut bits: [u64; N], undefined: [u64; N]) -> [u64; N] {
        for index in 0..N {
            let filling = match self {
                Self::Extreme(ones) => u64::from(ones >> index & 1).wrapping_neg(),
                Self::Pattern(pattern) => pattern,
                Self::Mirror => bits[(index ^ 1) % N],
            };
            bits[index] = bits[index] & !undefined[index] | filling & undefined[index];
        }
        bits
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spread(function: impl Fn(u64, u64) -> u64, bits: [u64; 2], undefined: [u64; 2]) -> u64 {
        let [a, b] = [0, 1].map(|index| Word {
            bits: bits[index],
            undefined: undefined[index],
        });
        apply([a, b, Word::default()], |[a, b, _]| [function(a, b)])[0].undefined
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_defined_zero_hides_the_other_operand_of_and(a: u64, b: u64, ua: u64, ub: u64) {
            let expected = (ua | ub) & (a | ua) & (b | ub);
            prop_assert_eq!(spread(|a, b| a & b, [a, b], [ua, ub]), expected);
        }

        #[test]
        fn a_product_is_defined_below_the_lowest_undefined_bit(a: u64, b: u64, shift in 0..64_u32) {
            let changed = spread(u64::wrapping_mul, [a, b], [u64::MAX << shift, 0]);
            prop_assert_eq!(changed & !(u64::MAX << shift), 0);
        }

        #[test]
        fn equality_is_undefined_unless_defined_bits_differ(a: u8, b: u8, ua in 1..=255_u8) {
            let changed = spread(|a, b| (a == b).into(), [a.into(), b.into()], [ua.into(), 0]);
            prop_assert_eq!(changed == 1, (a ^ b) & !ua == 0);
        }
    }
}
