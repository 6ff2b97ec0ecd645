//! A profile, as its JSON has it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use lanework_counts::{Occupancy, Resources, Tally};
use regex_lite::Regex;
use serde::Serialize;

use super::advice::{self, Advice};
use super::remarks::Remark;
use crate::Arch;

#[derive(Serialize)]
pub struct Profile {
    pub note: String,
    pub arch: &'static str,
    /// The one that did the most comes first.
    pub kernels: Vec<Kernel>,
}

#[derive(Serialize)]
pub struct Kernel {
    pub symbol: String,
    /// The host's function that holds the `target` construct, and the construct's place.
    pub function: String,
    pub source: Option<Source>,
    /// How the plugin has lowered it, and what kept it from a faster form.
    pub form: Option<String>,
    pub reasons: Vec<Reason>,
    pub launches: u64,
    pub teams: u64,
    pub threads: u32,
    pub warp_size: u32,
    pub resources: Resources,
    pub occupancy: Occupancy,
    pub counts: Tally,
    /// The hottest comes first.
    pub lines: Vec<Line>,
    pub advice: Vec<Advice>,
}

#[derive(Serialize)]
pub struct Reason {
    pub source: Option<Source>,
    pub text: String,
}

#[derive(Serialize)]
pub struct Line {
    pub source: Option<Source>,
    pub counts: Tally,
    pub is_badly_coalesced: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Source {
    pub file: PathBuf,
    pub line: u32,
}

impl Source {
    pub fn new(file: &str, line: u32) -> Self {
        let file = std::fs::canonicalize(file).unwrap_or_else(|_| file.into());
        Self { file, line }
    }
}

/// Shows a place as `file:line`, from the current folder if it is in there.
pub struct At<'a>(pub &'a Option<Source>);

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(Source { file, line }) = self.0 else {
            return f.write_str("an unknown line");
        };
        let here = std::env::current_dir().unwrap_or_default();
        let file = file.strip_prefix(here).unwrap_or(file);
        write!(f, "{}:{line}", file.display())
    }
}

/// 0 if there is no whole.
pub fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Whether requests touch far more sectors than their bytes fill. A run of elements that merely
/// starts inside a sector stays below this.
fn is_badly_coalesced(counts: &Tally) -> bool {
    2 * counts.sectors >= 3 * counts.fewest_sectors && counts.sectors > 3 * counts.requests
}

/// The function and the line that a kernel's symbol holds.
fn origin(symbol: &str) -> (String, Option<u32>) {
    let pattern = Regex::new(r"^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(_\d+)?$");
    let Some(found) = pattern.expect("the pattern is valid").captures(symbol) else {
        return (symbol.into(), None);
    };
    let name = &found[1];
    let demangled = match name.get(..2) {
        Some("_Z") => cpp_demangle::Symbol::new(name)
            .ok()
            .and_then(|it| it.demangle().ok()),
        // flang writes names in lower case, with capitals between the scopes.
        Some("_Q") => name.rsplit(char::is_uppercase).next().map(String::from),
        _ => None,
    };
    (demangled.unwrap_or(name.into()), found[2].parse().ok())
}

impl Profile {
    /// Work in a header under `libraries` counts for the line that it was inlined into, if known.
    pub fn new(
        arch: Arch,
        kernels: Vec<lanework_counts::Kernel>,
        remarks: &[Remark],
        libraries: &[&Path],
    ) -> Self {
        let kernels = kernels.into_iter();
        let mut kernels: Vec<_> = kernels
            .map(|it| Kernel::new(it, remarks, libraries))
            .collect();
        kernels.sort_by_key(|kernel| Reverse(kernel.counts.warp_instructions));
        Self {
            note: format!("These are counts from the {arch} simulator, not time on a GPU."),
            arch: arch.name,
            kernels,
        }
    }
}

impl Kernel {
    fn new(counted: lanework_counts::Kernel, remarks: &[Remark], libraries: &[&Path]) -> Self {
        let (mut counts, mut by_source) = (Tally::default(), BTreeMap::<_, Tally>::new());
        for place in &counted.places {
            let sources = || {
                place
                    .lines
                    .iter()
                    .map(|(file, line)| Source::new(file, *line))
            };
            let is_own = |it: &Source| !libraries.iter().any(|dir| it.file.starts_with(dir));
            let source = sources().find(is_own).or_else(|| sources().next());
            *by_source.entry(source).or_default() += place.tally;
            counts += place.tally;
        }
        let is_about_it = |remark: &&Remark| match &remark.kernel {
            Some(symbol) => *symbol == counted.symbol,
            None => remark.source.is_some() && by_source.contains_key(&remark.source),
        };
        let (form, others): (Vec<_>, Vec<_>) = (remarks.iter().filter(is_about_it))
            .partition(|remark| remark.kernel.is_some() && remark.text.starts_with("is "));
        let reason = |remark: &Remark| Reason {
            source: remark.source.clone(),
            text: remark
                .text
                .split("because ")
                .last()
                .unwrap_or_default()
                .into(),
        };
        let (function, line) = origin(&counted.symbol);
        let remarked = form.iter().filter_map(|remark| remark.source.as_ref());
        let mut sources = remarked.chain(by_source.keys().flatten());
        let source = sources.next().map(|it| Source {
            file: it.file.clone(),
            line: line.unwrap_or(it.line),
        });
        let line = |(source, counts)| Line {
            is_badly_coalesced: is_badly_coalesced(&counts),
            source,
            counts,
        };
        let mut lines: Vec<_> = by_source.into_iter().map(line).collect();
        lines.sort_by_key(|line| Reverse(line.counts.warp_instructions));
        let mut kernel = Self {
            symbol: counted.symbol,
            function,
            source,
            form: form.first().map(|it| it.text["is ".len()..].into()),
            reasons: others.into_iter().map(reason).collect(),
            launches: counted.launches,
            teams: counted.teams,
            threads: counted.threads,
            warp_size: counted.warp_size,
            resources: counted.resources,
            occupancy: counted.occupancy,
            counts,
            lines,
            advice: Vec::new(),
        };
        kernel.advice = advice::most_worthwhile(&kernel);
        kernel
    }

    /// The lanes that these instructions had room for.
    pub fn lanes(&self, counts: &Tally) -> u64 {
        counts.warp_instructions * u64::from(self.warp_size)
    }

    pub fn active_percent(&self, counts: &Tally) -> f64 {
        100.0 * ratio(counts.active_lanes, self.lanes(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_gives_the_function_as_the_source_names_it() {
        for (rest, function) in [
            ("main_l12", "main"),
            ("do_l2_norm_l12_1", "do_l2_norm"),
            ("_ZN4mesh5solveEi_l12", "mesh::solve(int)"),
            ("_QMmeshPsolve_l12", "solve"),
        ] {
            let found = origin(&format!("__omp_offloading_fe00_9a23_{rest}"));
            assert_eq!(found, (function.into(), Some(12)));
        }
        assert_eq!(origin("bare"), ("bare".into(), None));
    }
}
