//! Dependencies run one way: no module names one in a layer above its own.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules, from the lowest layer up. Those in one row may name each other.
///
/// `debug` stands beside the rows, and may be named from `common` up.
const LAYERS: &[&[&str]] = &[
    &["lane_mask", "abi"],
    &["arch"],
    &["common", "debug"],
    &["openmp::state"],
    &["openmp::sync", "openmp::memory"],
    &["openmp::workshare"],
    &["openmp::reduce"],
    &["openmp::parallel"],
    &["openmp::kernel"],
    &["openmp::task", "openmp::affinity"],
    &["openmp::entry"],
    &["libc"],
    &["fortran"],
];

/// The files of `openmp/task`, from the lowest up.
const SCHEDULER: &str = "cells options split lock pool records queue board depend run wait \
                         implicit graph reduction group life taskloop";

/// A source file, without its comments.
struct Source {
    /// The file's module, as a path from the crate's root.
    module: String,
    code: String,
}

impl Source {
    /// Returns the paths that start at `crate` or `super`, as paths from the crate's root.
    fn paths(&self) -> Vec<String> {
        let parent = self.module.rsplit_once("::").map_or("", |(up, _)| up);
        let mut paths = Vec::new();
        for (start, base) in [("crate::", ""), ("super::", parent)] {
            for (at, _) in self.code.match_indices(start) {
                expand(base, &self.code[at + start.len()..], &mut paths);
            }
        }
        paths
    }
}

/// Adds each path of the tree that `text` starts with, below `base`. Returns the text after it.
fn expand<'a>(base: &str, text: &'a str, paths: &mut Vec<String>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        loop {
            rest = expand(base, rest, paths);
            let end = rest.find([',', '}']).expect("the group ends");
            if rest[end..].starts_with('}') {
                return &rest[end + 1..];
            }
            rest = &rest[end + 1..];
        }
    }
    let length = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (name, rest) = text.split_at(length.unwrap_or(text.len()));
    let path = match (base, name) {
        // A glob, or the end of a group after its last comma.
        (_, "") => base.to_owned(),
        (_, "super") => base.rsplit_once("::").map_or("", |(up, _)| up).to_owned(),
        ("", _) => name.to_owned(),
        _ => format!("{base}::{name}"),
    };
    match rest.strip_prefix("::") {
        Some(rest) => expand(&path, rest, paths),
        None => {
            paths.push(path);
            rest
        }
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| match path.is_dir() {
            true => files_in(&path),
            false => vec![path],
        })
        .collect()
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |file: PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let name = name.to_str().unwrap().trim_end_matches("/mod");
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().map(|line| line.split("//").next().unwrap());
        Source {
            module: name.replace('/', "::"),
            code: lines.collect::<Vec<_>>().join("\n"),
        }
    };
    files_in(&root).into_iter().map(read).collect()
}

fn is_within(path: &str, module: &str) -> bool {
    let rest = path.strip_prefix(module);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn layer(path: &str) -> Option<usize> {
    let has = |row: &&[&str]| row.iter().any(|module| is_within(path, module));
    LAYERS.iter().position(has)
}

/// Fails if a module names a path of a higher `rank`. What has no rank is free.
fn assert_one_way(sources: &[Source], rank: impl Fn(&str) -> Option<usize>) {
    let mut upward = Vec::new();
    for source in sources {
        if let Some(own) = rank(&source.module) {
            let paths = source.paths().into_iter();
            let higher = paths.filter(|path| rank(path) > Some(own));
            upward.extend(higher.map(|path| format!("{} names {path}", source.module)));
        }
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}

#[test]
fn no_module_names_a_higher_layer() {
    let mut sources = sources();
    sources.retain(|source| !["lib", "openmp"].contains(&source.module.as_str()));
    for Source { module, .. } in &sources {
        assert!(layer(module).is_some(), "{module} is in no layer");
    }
    // It reports on every layer.
    sources.retain(|source| !is_within(&source.module, "debug"));
    assert_one_way(&sources, layer);
}

/// A macro of the crate's root or a symbol's name would reach a higher layer without a path.
#[test]
fn arch_and_abi_have_no_other_way_up() {
    for Source { module, code } in sources() {
        if is_within(&module, "arch") || is_within(&module, "abi") {
            for way in ["checked!", "in_state!", "fn __kmpc_", "fn omp_"] {
                assert!(!code.contains(way), "{module} has `{way}`");
            }
        }
    }
}

#[test]
fn no_file_of_the_scheduler_names_a_later_one() {
    let rank = |path: &str| {
        let file = path.strip_prefix("openmp::task::")?;
        let place = SCHEDULER.split(' ').position(|name| is_within(file, name));
        Some(place.unwrap_or_else(|| panic!("{path} is in no file of the list")))
    };
    assert_one_way(&sources(), rank);
}

#[test]
#[should_panic = "arch::peers names openmp::entry::lanes"]
fn a_path_in_a_group_is_found() {
    let source = Source {
        module: "arch::peers".into(),
        code: "use crate::{abi::Ident, openmp::{self, entry::lanes}};".into(),
    };
    assert_one_way(&[source], layer);
}
