//! Makes a failing program smaller, by zeroing its choices for as long as it still fails.

use std::collections::BTreeSet;

use super::Generated;

/// Returns the smallest program found from that of `seed`, after at most `most_tries` calls of
/// `fails`. The program of the seed itself is taken to fail.
pub fn shrink(
    seed: u64,
    most_tries: usize,
    mut fails: impl FnMut(&Generated) -> bool,
) -> Generated {
    let mut zeroed = BTreeSet::new();
    let mut smallest = Generated::new(seed);
    let mut passing = Vec::new();
    let mut tries = 0;
    // A choice that was needed may not be once others have gone, so this goes round until nothing
    // changes. It ends because `zeroed` only grows.
    loop {
        let zeroed_before = zeroed.len();
        for path in candidates(&smallest.taken) {
            if !smallest.taken.iter().any(|taken| is_within(taken, &path)) {
                continue;
            }
            zeroed.insert(path.clone());
            let candidate = Generated::with_zeroed(seed, &zeroed);
            let is_kept = if candidate == smallest {
                true
            } else if candidate.size() > smallest.size() + SLACK || passing.contains(&candidate) {
                false
            } else if tries == most_tries {
                return smallest;
            } else {
                tries += 1;
                fails(&candidate)
            };
            if is_kept {
                smallest = candidate;
            } else {
                zeroed.remove(&path);
                passing.push(candidate);
            }
        }
        if zeroed.len() == zeroed_before {
            return smallest;
        }
    }
}

/// By how many bytes a step may lengthen the text. A simpler choice can have a longer name.
const SLACK: usize = 40;

/// Returns the paths and all their ancestors, each before those below it.
fn candidates(taken: &[String]) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for path in taken {
        let ends = path.match_indices('/').skip(1).map(|(end, _)| end);
        for end in ends.chain([path.len()]) {
            if !paths.iter().any(|known| *known == path[..end]) {
                paths.push(path[..end].into());
            }
        }
    }
    // Dropping kernels, options and statements gains most, and makes the later tries quicker.
    let is_statement = |path: &str| path.ends_with(|last: char| last.is_ascii_digit());
    paths.sort_by_key(|path| match path.matches('/').count() {
        1 => u8::from(!is_statement(path)),
        _ if is_statement(path) || path.ends_with("/body") => 2,
        _ => 3,
    });
    paths
}

fn is_within(path: &str, ancestor: &str) -> bool {
    let rest = path.strip_prefix(ancestor);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
