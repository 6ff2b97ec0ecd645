//! Sets of lanes, stored in as many bits as the warp has lanes.

use core::fmt::Debug;
use core::ops::{BitAnd, BitOr, Not, Shl, Shr};

use static_assertions::assert_eq_size;

/// An integer that holds one bit per lane.
pub trait LaneBits:
    Copy
    + Debug
    + Eq
    + Into<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const ZERO: Self;
    const ONE: Self;

    /// Keeps the low bits of `bits`.
    fn truncate(bits: u64) -> Self;
    fn count_ones(self) -> u32;
    fn trailing_zeros(self) -> u32;
}

/// A warp width, with the integer that holds one bit per lane.
pub trait Width: Copy + Debug + Eq {
    type Bits: LaneBits;
    const LANES: u32;
}

macro_rules! width {
    ($(#[$doc:meta])* $name:ident, $bits:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name;

        impl Width for $name {
            type Bits = $bits;
            const LANES: u32 = <$bits>::BITS;
        }

        impl LaneBits for $bits {
            const ZERO: Self = 0;
            const ONE: Self = 1;

            fn truncate(bits: u64) -> Self {
                bits as Self
            }

            fn count_ones(self) -> u32 {
                self.count_ones()
            }

            fn trailing_zeros(self) -> u32 {
                self.trailing_zeros()
            }
        }
    };
}

width!(
    /// Warps of 32 lanes.
    Warp32,
    u32
);
width!(
    /// Warps of 64 lanes.
    Warp64,
    u64
);

/// A set of lanes in one warp. Every `lane` argument is in `0..W::LANES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct LaneMask<W: Width>(pub W::Bits);

assert_eq_size!(LaneMask<Warp32>, u32);
assert_eq_size!(LaneMask<Warp64>, u64);

impl<W: Width> LaneMask<W> {
    pub const NONE: Self = Self(W::Bits::ZERO);

    pub fn all() -> Self {
        !Self::NONE
    }

    pub fn only(lane: u32) -> Self {
        Self(W::Bits::ONE << lane)
    }

    /// Returns the lanes below `lane`.
    pub fn below(lane: u32) -> Self {
        !Self(Self::all().0 << lane)
    }

    /// Returns the lanes above `lane`.
    pub fn above(lane: u32) -> Self {
        Self(!W::Bits::ONE << lane)
    }

    /// Returns the lowest `count` lanes, or all of them if the warp has no more.
    pub fn lowest(count: u32) -> Self {
        if count < W::LANES {
            Self::below(count)
        } else {
            Self::all()
        }
    }

    /// Reads a mask in the 64-bit form of the C interface, dropping lanes that the warp lacks.
    pub fn from_wide(bits: u64) -> Self {
        Self(W::Bits::truncate(bits))
    }

    pub fn to_wide(self) -> u64 {
        self.0.into()
    }

    pub fn contains(self, lane: u32) -> bool {
        (self.0 >> lane) & W::Bits::ONE == W::Bits::ONE
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Returns the lowest member.
    pub fn first(self) -> Option<u32> {
        (self != Self::NONE).then(|| self.0.trailing_zeros())
    }

    /// Counts the members below `lane`.
    pub fn rank(self, lane: u32) -> u32 {
        (self & Self::below(lane)).count()
    }
}

impl<W: Width> BitAnd for LaneMask<W> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<W: Width> BitOr for LaneMask<W> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<W: Width> Not for LaneMask<W> {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn members<W: Width>(mask: LaneMask<W>) -> Vec<u32> {
        (0..W::LANES).filter(|&lane| mask.contains(lane)).collect()
    }

    fn agrees_with_a_list<W: Width>(bits: u64, lane: u32) {
        let (mask, lane) = (LaneMask::<W>::from_wide(bits), lane % W::LANES);
        let list: Vec<u32> = (0..W::LANES).filter(|l| bits >> l & 1 == 1).collect();
        assert_eq!(members(mask), list);
        assert_eq!(mask.count() as usize, list.len());
        assert_eq!(mask.first(), list.first().copied());
        assert_eq!(
            mask.rank(lane) as usize,
            list.partition_point(|&l| l < lane)
        );
        assert_eq!(LaneMask::from_wide(mask.to_wide()), mask);
        assert_eq!(members(LaneMask::<W>::only(lane)), [lane]);
        assert!(members(LaneMask::<W>::below(lane)).into_iter().eq(0..lane));
        assert!(
            members(LaneMask::<W>::above(lane))
                .into_iter()
                .eq(lane + 1..W::LANES)
        );
        assert_eq!(mask | !mask, LaneMask::all());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn masks_behave_as_sets(bits: u64, shift in 0..=64u32, lane: u32) {
            let bits = bits.unbounded_shl(shift);
            agrees_with_a_list::<Warp32>(bits, lane);
            agrees_with_a_list::<Warp64>(bits, lane);
        }

        #[test]
        fn lowest_saturates(count in 0..130u32) {
            assert!(members(LaneMask::<Warp32>::lowest(count)).into_iter().eq(0..count.min(32)));
            assert!(members(LaneMask::<Warp64>::lowest(count)).into_iter().eq(0..count.min(64)));
        }
    }
}
