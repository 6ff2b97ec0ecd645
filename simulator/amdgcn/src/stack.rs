//! The stacks of a warp's lanes.
//!
//! They are interleaved as on hardware, a word of each lane in turn, so that a spill is the copy
//! of one row. Unoptimised code does little else, which is why the core's stacks are not used.

use std::hash::Hasher;

use lanework_machine::Value;

use crate::registers::{Row, Word};

pub struct Stack {
    /// Grows as it is touched.
    rows: Vec<Row>,
    /// The bytes that each lane may use.
    limit: u32,
}

impl Stack {
    pub fn new(limit: u32) -> Self {
        Self {
            rows: Vec::new(),
            limit,
        }
    }

    /// The other methods need this to be true of what they are given.
    #[inline]
    pub fn holds(&self, offset: u32, size: usize) -> bool {
        offset as usize + size <= self.limit as usize
    }

    /// The word of each lane that holds the byte at `offset`.
    #[inline]
    pub fn row(&mut self, offset: usize) -> &mut Row {
        if offset / 4 >= self.rows.len() {
            self.rows.resize(offset / 4 + 1, Row::UNINITIALISED);
        }
        &mut self.rows[offset / 4]
    }

    pub fn read(&mut self, lane: usize, offset: u32, size: usize) -> Value {
        let mut value = Value::default();
        for (at, done, mask) in pieces(offset, size) {
            let word = self
                .row(at)
                .get(lane)
                .map(|bits| (bits & mask) >> (at % 4 * 8));
            value.bits |= u128::from(word.bits) << done;
            value.undefined |= u128::from(word.undefined) << done;
        }
        value
    }

    pub fn write(&mut self, lane: usize, offset: u32, size: usize, value: Value) {
        for (at, done, mask) in pieces(offset, size) {
            let new = Word {
                bits: (value.bits >> done) as u64,
                undefined: (value.undefined >> done) as u64,
            };
            let row = self.row(at);
            let kept = row.get(lane).map(|bits| bits & !mask);
            row.set(lane, kept.join(new.map(|bits| bits << (at % 4 * 8) & mask)));
        }
    }

    /// Makes every lane's stack uninitialised from `offset` up.
    pub fn forget_above(&mut self, offset: u64) {
        self.rows.truncate(offset.div_ceil(4) as usize);
    }

    pub fn hash(&self, hasher: &mut dyn Hasher) {
        self.rows
            .iter()
            .flat_map(|row| row.bits)
            .for_each(|word| hasher.write_u32(word));
    }
}

/// Splits an access at word boundaries. Each piece has its offset, the number of bits before it in
/// the access, and its bits in the word.
#[inline]
fn pieces(offset: u32, size: usize) -> impl Iterator<Item = (usize, usize, u64)> {
    let (start, end) = (offset as usize, offset as usize + size);
    (start / 4..end.div_ceil(4)).map(move |word| {
        let (from, to) = (start.max(4 * word), end.min(4 * word + 4));
        (
            from,
            8 * (from - start),
            ((1 << (8 * (to - from))) - 1) << (from % 4 * 8),
        )
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn each_lane_sees_an_array_of_bytes(
            writes in prop::collection::vec((0..2_usize, 0..24_usize, 1..=16_usize, any::<u128>()), 0..12),
        ) {
            let (mut stack, mut arrays) = (Stack::new(40), [[None; 40]; 2]);
            for (lane, offset, size, bits) in writes {
                stack.write(lane, offset as u32, size, Value::defined(bits));
                arrays[lane][offset..][..size].copy_from_slice(&bits.to_le_bytes().map(Some)[..size]);
            }
            for (lane, offset) in (0..2).flat_map(|lane| (0..24).map(move |offset| (lane, offset))) {
                let value = stack.read(lane, offset as u32, 16);
                let bytes = value.bits.to_le_bytes().into_iter().zip(value.undefined.to_le_bytes());
                let found: Vec<_> = bytes.map(|(byte, undefined)| (undefined == 0).then_some(byte)).collect();
                prop_assert_eq!(&found[..], &arrays[lane][offset..][..16]);
            }
        }
    }
}
