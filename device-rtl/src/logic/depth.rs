//! A lane's count of nested regions, spread over lane masks as one bit in each.
//!
//! Mask 0 says that the count is not zero, which is all that most queries ask. The others hold
//! the rest of the count as a Gray code, so entering or leaving a region flips a single bit.

/// The number of masks.
pub const MASKS: usize = 7;

/// The highest count.
pub const MAX: u32 = 1 << (MASKS - 1);

/// Returns the mask in which the counts `depth` and `depth + 1` differ.
#[inline(always)]
pub fn step_mask(depth: u32) -> usize {
    if depth == 0 {
        0
    } else {
        depth.trailing_zeros() as usize + 1
    }
}

/// Returns the count of a lane that is in the masks for which `is_in` holds.
#[inline(always)]
pub fn decode(is_in: impl Fn(usize) -> bool) -> u32 {
    if !is_in(0) {
        return 0;
    }
    let mut rest = 0;
    for mask in (1..MASKS).rev() {
        rest = rest << 1 | (rest & 1 ^ u32::from(is_in(mask)));
    }
    rest + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_flip_steps_through_every_count() {
        let mut bits = [false; MASKS];
        for depth in 0..MAX {
            assert_eq!(decode(|mask| bits[mask]), depth);
            bits[step_mask(depth)] ^= true;
        }
        assert_eq!(decode(|mask| bits[mask]), MAX);
    }
}
