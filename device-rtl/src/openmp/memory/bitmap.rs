//! A lock-free allocator of granules, over a bitmap with a bit for each.
//!
//! No thread ever waits for another, so it is safe where lanes run in lockstep. Freed granules
//! merge with their neighbours by being zero, and any part of a block can be freed on its own.
//! A small block lies within one word of the bitmap, and a large one starts a word.

/// The granules that one word of the bitmap stands for.
pub const WORD: usize = u64::BITS as usize;

/// A zeroed array of atomic words.
pub trait Bitmap {
    fn words(&self) -> usize;
    fn load(&self, word: usize) -> u64;
    /// Sets `bits`, and returns the word as it was.
    fn set(&self, word: usize, bits: u64) -> u64;
    fn clear(&self, word: usize, bits: u64);
}

/// Claims `granules` consecutive granules, at least one, and returns the first.
/// The search goes upwards from the word `start`, which may be any number, and wraps around.
pub fn claim(bitmap: &impl Bitmap, granules: usize, start: usize) -> Option<usize> {
    let places = bitmap.words().checked_sub(granules.div_ceil(WORD))? + 1;
    // GPUs divide much faster in 32 bits.
    let start = (start as u32).checked_rem(bitmap.words() as u32)? as usize;
    let (mut word, mut passed) = (start.min(places - 1), 0);
    while passed < places {
        let found = if granules <= WORD {
            claim_bits(bitmap, word, granules).ok_or(word)
        } else {
            claim_words(bitmap, word, granules)
        };
        let next = match found {
            Ok(first) => return Some(first),
            Err(in_the_way) => places.min(in_the_way + 1),
        };
        passed += next - word;
        word = if next < places { next } else { 0 };
    }
    None
}

/// Gives back claimed granules, at least one.
pub fn release(bitmap: &impl Bitmap, first: usize, granules: usize) {
    for (word, bits) in spans(first, first + granules) {
        bitmap.clear(word, bits);
    }
}

/// Yields the words and bits of the granules `first..end`, from the last word down.
fn spans(first: usize, end: usize) -> impl Iterator<Item = (usize, u64)> {
    (first / WORD..end.div_ceil(WORD)).rev().map(move |word| {
        let below = first.saturating_sub(word * WORD);
        (word, run(WORD.min(end - word * WORD)) >> below << below)
    })
}

fn run(length: usize) -> u64 {
    u64::MAX >> (WORD - length)
}

fn claim_bits(bitmap: &impl Bitmap, word: usize, length: usize) -> Option<usize> {
    let mut taken = bitmap.load(word);
    loop {
        let first = first_gap(taken, length)?;
        let bits = run(length) << first;
        let before = bitmap.set(word, bits);
        if before & bits == 0 {
            return Some(word * WORD + first);
        }
        if bits & !before != 0 {
            bitmap.clear(word, bits & !before);
        }
        // Each lost race rules out at least one more bit, so the loop ends.
        taken |= before;
    }
}

/// Returns the first granule, or else a word that is in the way.
///
/// Working from the far end lets a search skip the most. It also makes rivals for one place meet
/// at their first step, when the loser has nothing to undo.
fn claim_words(bitmap: &impl Bitmap, word: usize, granules: usize) -> Result<usize, usize> {
    let (first, end) = (word * WORD, word * WORD + granules);
    if let Some((word, _)) = spans(first, end).find(|&(word, bits)| bitmap.load(word) & bits != 0) {
        return Err(word);
    }
    for (word, bits) in spans(first, end) {
        let before = bitmap.set(word, bits);
        if before & bits != 0 {
            bitmap.clear(word, bits & !before);
            spans((word + 1) * WORD, end).for_each(|(word, bits)| bitmap.clear(word, bits));
            return Err(word);
        }
    }
    Ok(first)
}

/// Finds the lowest `length` consecutive zeros.
fn first_gap(taken: u64, length: usize) -> Option<usize> {
    let (mut starts, mut covered) = (!taken, 1);
    while covered < length {
        let shift = covered.min(length - covered);
        starts &= starts >> shift;
        covered += shift;
    }
    (starts != 0).then(|| starts.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

    use proptest::prelude::*;

    use super::*;

    const GRANULES: usize = 32 * WORD;

    #[derive(Default)]
    struct Words([AtomicU64; 32]);

    impl Bitmap for Words {
        fn words(&self) -> usize {
            self.0.len()
        }

        fn load(&self, word: usize) -> u64 {
            self.0[word].load(SeqCst)
        }

        fn set(&self, word: usize, bits: u64) -> u64 {
            self.0[word].fetch_or(bits, SeqCst)
        }

        fn clear(&self, word: usize, bits: u64) {
            self.0[word].fetch_and(!bits, SeqCst);
        }
    }

    /// Claims and frees as told, and checks against `used` that no granule has two owners.
    fn churn(bitmap: &Words, used: &[AtomicBool], script: &[(usize, usize, bool)]) {
        let mark = |first: usize, granules: usize, value: bool| {
            for granule in &used[first..first + granules] {
                assert_ne!(granule.swap(value, SeqCst), value);
            }
        };
        let free = |(first, granules)| {
            mark(first, granules, false);
            // In two parts, as when lanes have shared a run.
            let cut = granules / 3;
            release(bitmap, first + cut, granules - cut);
            if cut > 0 {
                release(bitmap, first, cut);
            }
        };
        let mut live = Vec::new();
        for &(granules, seed, frees) in script {
            if let Some(first) = claim(bitmap, granules, seed) {
                mark(first, granules, true);
                live.push((first, granules));
            }
            if frees && !live.is_empty() {
                free(live.swap_remove(seed % live.len()));
            }
        }
        live.into_iter().for_each(free);
    }

    #[test]
    fn every_granule_can_be_claimed_and_no_more() {
        let bitmap = Words::default();
        assert_eq!(claim(&bitmap, GRANULES + 1, 0), None);
        assert_eq!(
            (0..).map_while(|seed| claim(&bitmap, 1, seed)).count(),
            GRANULES
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_lowest_gap_is_found(a: u64, b: u64, c: u64, length in 1..=WORD) {
            for taken in [0, a, a & b & c, a << (b % 64)] {
                let expected = (0..=WORD - length).find(|at| taken & run(length) << at == 0);
                assert_eq!(first_gap(taken, length), expected);
            }
        }

        #[test]
        fn a_large_block_is_found_if_there_is_room(taken: [u8; 3], granules in WORD + 1..20 * WORD, start: usize) {
            let bitmap = Words::default();
            let taken = taken.map(|at| usize::from(at) * 8);
            taken.iter().for_each(|at| _ = bitmap.set(at / WORD, 1 << (at % WORD)));
            let fits = |first: usize| {
                first + granules <= GRANULES && !taken.iter().any(|at| (first..first + granules).contains(at))
            };
            match claim(&bitmap, granules, start) {
                Some(first) => assert!(fits(first)),
                None => assert!(!(0..GRANULES).step_by(WORD).any(fits)),
            }
        }

        #[test]
        fn blocks_are_disjoint_and_all_memory_comes_back(
            script in prop::collection::vec((prop_oneof![1..9usize, 1..200usize], any::<usize>(), any::<bool>()), 0..200)
        ) {
            let bitmap = Words::default();
            let used: Vec<_> = (0..GRANULES).map(|_| AtomicBool::new(false)).collect();
            std::thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| churn(&bitmap, &used, &script));
                }
            });
            assert_eq!(claim(&bitmap, GRANULES, 7), Some(0));
        }
    }
}
