//! A lock-free allocator of granules, over a bitmap with a bit for each.
//!
//! No thread ever waits for another, so it is safe where lanes run in lockstep. Freed granules
//! merge with their neighbours by being zero. A small block lies within one word of the bitmap,
//! and is sought upwards from the bottom. A large block takes whole words, and is sought
//! downwards from the top.

const WORD: usize = u64::BITS as usize;

/// A zeroed array of atomic words.
pub trait Bitmap {
    const WORDS: usize;

    fn load(&self, word: usize) -> u64;
    /// Sets `bits`, and returns the word as it was.
    fn set(&self, word: usize, bits: u64) -> u64;
    fn clear(&self, word: usize, bits: u64);
}

/// Claims `granules` consecutive granules, at least one, and returns the first.
/// Threads that pass different `seed`s start their search at different places.
pub fn claim<B: Bitmap>(bitmap: &B, granules: usize, seed: usize) -> Option<usize> {
    let words = granules.div_ceil(WORD).max(1);
    let places = B::WORDS / words;
    // Searches start within a quarter of the arena, which keeps the middle free for huge blocks.
    let start = seed % (places / 4).max(1);
    (0..places).find_map(|step| {
        let place = start + step - if start + step < places { 0 } else { places };
        if words == 1 {
            claim_bits(bitmap, place, granules)
        } else {
            claim_words(bitmap, B::WORDS - (place + 1) * words, words)
        }
    })
}

/// Gives back a block that `claim` returned for the same count.
pub fn release(bitmap: &impl Bitmap, first: usize, granules: usize) {
    let word = first / WORD;
    for word in word..word + granules.div_ceil(WORD) {
        bitmap.clear(word, run(granules.min(WORD)) << (first % WORD));
    }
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

fn claim_words(bitmap: &impl Bitmap, first: usize, words: usize) -> Option<usize> {
    for word in first..first + words {
        let before = bitmap.set(word, u64::MAX);
        if before != 0 {
            bitmap.clear(word, !before);
            (first..word).for_each(|word| bitmap.clear(word, u64::MAX));
            return None;
        }
    }
    Some(first * WORD)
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
        const WORDS: usize = 32;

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
            release(bitmap, first, granules);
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
        #![proptest_config(crate::logic::seeded())]

        #[test]
        fn the_lowest_gap_is_found(a: u64, b: u64, c: u64, length in 1..=WORD) {
            for taken in [0, a, a & b & c, a << (b % 64)] {
                let expected = (0..=WORD - length).find(|at| taken & run(length) << at == 0);
                assert_eq!(first_gap(taken, length), expected);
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
