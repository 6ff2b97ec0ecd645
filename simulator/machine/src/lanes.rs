//! Sets of lanes.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Range, Sub, SubAssign};

/// A set of lanes in one warp, lane 0 in the lowest bit. Iterating gives them in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub u64);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// Lanes `0..count`.
    pub fn below(count: usize) -> Self {
        Self(!u64::MAX.unbounded_shl(count as u32))
    }

    #[inline]
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    #[inline]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<usize> {
        (self.0 != 0).then(|| self.0.trailing_zeros() as usize)
    }

    /// The members, if there is no gap between them.
    #[inline]
    pub fn range(self) -> Option<Range<usize>> {
        let end = (u64::BITS - self.0.leading_zeros()) as usize;
        let lowest = self.0 & self.0.wrapping_neg();
        (self.0.wrapping_add(lowest) & self.0 == 0)
            .then(|| (self.0.trailing_zeros() as usize).min(end)..end)
    }

    /// The members for which `keep` holds.
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(
            self.into_iter()
                .fold(0, |kept, lane| kept | u64::from(keep(lane)) << lane),
        )
    }
}

#[derive(Clone)]
pub struct Iter(Lanes);

impl Iterator for Iter {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(lane)
    }
}

impl IntoIterator for Lanes {
    type Item = usize;
    type IntoIter = Iter;

    #[inline]
    fn into_iter(self) -> Iter {
        Iter(self)
    }
}

macro_rules! operator {
    ($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident| $bits:expr) => {
        impl $Op for Lanes {
            type Output = Self;

            #[inline]
            fn $op(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($bits)
            }
        }

        impl $Assign for Lanes {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        }
    };
}

operator!(BitAnd bitand BitAndAssign bitand_assign |a, b| a & b);
operator!(BitOr bitor BitOrAssign bitor_assign |a, b| a | b);
operator!(Sub sub SubAssign sub_assign |a, b| a & !b);
