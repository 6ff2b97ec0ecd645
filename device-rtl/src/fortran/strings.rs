//! Comparing and searching strings. A position counts from 1, and 0 is none.

use core::cmp::Ordering;

/// The shorter string counts as filled with blanks.
pub fn compare(left: &[u8], right: &[u8]) -> Ordering {
    let byte = |text: &[u8], at| text.get(at).copied().unwrap_or(b' ');
    let mut orders =
        (0..left.len().max(right.len())).map(|at| byte(left, at).cmp(&byte(right, at)));
    orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
}

#[inline(always)]
fn position(count: usize, is_last: bool, test: impl Fn(usize) -> bool) -> usize {
    let mut all = (0..count).map(|at| if is_last { count - 1 - at } else { at });
    all.find(|&at| test(at)).map_or(0, |at| at + 1)
}

pub fn index(text: &[u8], part: &[u8], is_last: bool) -> usize {
    let starts = (text.len() + 1).saturating_sub(part.len());
    position(starts, is_last, |at| {
        (at..)
            .zip(part)
            .all(|(at, byte)| text.get(at) == Some(byte))
    })
}

/// Finds a character that `is_in` the set, as `scan` does, or one that is not, as `verify` does.
#[expect(
    clippy::manual_contains,
    reason = "`contains` needs a part of `core` that is not linked"
)]
pub fn find(text: &[u8], set: &[u8], is_in: bool, is_last: bool) -> usize {
    position(text.len(), is_last, |at| {
        text.get(at)
            .is_some_and(|&byte| set.iter().any(|&it| it == byte) == is_in)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn word(most: usize) -> impl Strategy<Value = String> {
        let letters = prop::collection::vec(prop::sample::select(&['a', 'b', ' ']), 0..most);
        letters.prop_map(String::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn searches_are_those_of_rust(text in word(9), part in word(3)) {
            let from_1 = |found: Option<usize>| found.map_or(0, |at| at + 1);
            let (bytes, set) = (text.as_bytes(), part.as_bytes());
            assert_eq!(index(bytes, set, false), from_1(text.find(&part)));
            assert_eq!(index(bytes, set, true), from_1(text.rfind(&part)));
            assert_eq!(find(bytes, set, true, false), from_1(text.find(|it| part.contains(it))));
            assert_eq!(find(bytes, set, false, true), from_1(text.rfind(|it| !part.contains(it))));
            assert_eq!(compare(bytes, set), format!("{text:9}").cmp(&format!("{part:9}")));
        }
    }
}
