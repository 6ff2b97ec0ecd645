//! What an allocator's memory space and traits come to on a GPU.

use crate::abi::allocator::{Handle, Trait, handle, key, space, value};

/// What to do when an allocator has no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Null,
    Abort,
    Try(Handle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    /// True for shared memory, and false for the heap.
    pub is_low_latency: bool,
    pub alignment: usize,
    /// The most bytes that may be live at once.
    pub pool_size: Option<usize>,
    pub fallback: Fallback,
}

impl Traits {
    const PLAIN: Self = Self {
        is_low_latency: false,
        alignment: 1,
        pool_size: None,
        fallback: Fallback::Null,
    };

    #[inline(always)]
    pub fn predefined(allocator: Handle) -> Option<Self> {
        match allocator {
            // The others that use the heap would only fall back to it.
            handle::DEFAULT..=handle::HIGH_BANDWIDTH | handle::DEVICE => Some(Self::PLAIN),
            handle::LOW_LATENCY..=handle::THREAD => Some(Self {
                is_low_latency: true,
                fallback: Fallback::Try(handle::DEFAULT),
                ..Self::PLAIN
            }),
            _ => None,
        }
    }

    /// Returns `None` if there can be no such allocator.
    pub fn parse(memory: usize, list: impl Iterator<Item = Trait>) -> Option<Self> {
        let mut traits = Self::PLAIN;
        match memory {
            space::LOW_LATENCY => traits.is_low_latency = true,
            space::LARGE_CAPACITY..=space::HIGH_BANDWIDTH | space::DEFAULT | space::DEVICE => {}
            _ => return None,
        }
        let (mut fallback, mut other) = (value::DEFAULT_MEMORY_FALLBACK, handle::NULL);
        for Trait { key, value } in list {
            match (key, value) {
                (key::SYNC_HINT..=key::PART_SIZE, value::DEFAULT) => {}
                (key::ALIGNMENT, _) if value.is_power_of_two() => traits.alignment = value,
                (key::POOL_SIZE, 1..) => traits.pool_size = Some(value),
                (key::FALLBACK, _) => fallback = value,
                (key::FALLBACK_DATA, _) => other = value,
                // Other teams could not reach shared memory.
                (key::ACCESS, value::ALL | value::DEVICE) => traits.is_low_latency = false,
                (key::SYNC_HINT | key::ACCESS | key::PINNED..=key::PART_SIZE, _) => {}
                _ => return None,
            }
        }
        traits.fallback = match fallback {
            value::DEFAULT_MEMORY_FALLBACK => Fallback::Try(handle::DEFAULT),
            value::NULL_FALLBACK => Fallback::Null,
            value::ABORT_FALLBACK => Fallback::Abort,
            value::ALLOCATOR_FALLBACK if other != handle::NULL => Fallback::Try(other),
            _ => return None,
        };
        Some(traits)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(memory: usize, list: &[(u32, usize)]) -> Option<Traits> {
        Traits::parse(
            memory,
            list.iter().map(|&(key, value)| Trait { key, value }),
        )
    }

    #[test]
    fn impossible_allocators_are_refused() {
        assert_eq!(parse(100, &[]), None);
        for wrong in [
            (key::ALIGNMENT, 24),
            (key::POOL_SIZE, 0),
            (key::FALLBACK, value::ALLOCATOR_FALLBACK),
            (key::FALLBACK, value::ALL),
            (key::PART_SIZE + 1, 0),
        ] {
            assert_eq!(parse(space::DEFAULT, &[wrong]), None, "{wrong:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_trait_counts_in_any_order(list in prop::sample::subsequence(vec![
            (key::ALIGNMENT, 64),
            (key::POOL_SIZE, 1000),
            (key::FALLBACK, value::ALLOCATOR_FALLBACK),
            (key::ACCESS, value::ALL),
            (key::PINNED, 1),
            (key::SYNC_HINT, value::DEFAULT),
        ], 0..=6).prop_shuffle(), at: prop::sample::Index) {
            let mut list = list;
            list.insert(at.index(list.len() + 1), (key::FALLBACK_DATA, handle::THREAD));
            let has = |key| list.iter().any(|given| given.0 == key);
            let expected = Traits {
                is_low_latency: !has(key::ACCESS),
                alignment: if has(key::ALIGNMENT) { 64 } else { 1 },
                pool_size: has(key::POOL_SIZE).then_some(1000),
                fallback: Fallback::Try(if has(key::FALLBACK) { handle::THREAD } else { handle::DEFAULT }),
            };
            assert_eq!(parse(space::LOW_LATENCY, &list), Some(expected));
        }
    }
}
