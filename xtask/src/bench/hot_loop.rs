//! Finds a kernel's hot loop in its machine code: the longest straight loop that reads global memory.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use regex_lite::Regex;

use crate::Kit;
use crate::process::Run;

/// How a disassembler shows things. The one group of `label` and of `branch` is a label's name.
struct Patterns {
    label: &'static str,
    instruction: &'static str,
    branch: &'static str,
    load: &'static str,
}

pub(super) fn of_cubin(nvdisasm: &Path, cubin: &Path) -> Result<Option<[u64; 2]>> {
    let patterns = Patterns {
        label: r"^\.(L_x_\d+):",
        instruction: r"^\s+/\*[0-9a-f]+\*/",
        branch: r"\bBRA\b.*`\(\.(L_x_\d+)\)",
        load: r"\bLDG?\.E",
    };
    longest(
        &Command::new(nvdisasm)
            .arg("--print-code")
            .arg(cubin)
            .read()?,
        &patterns,
    )
}

pub(super) fn of_code_object(kit: &Kit, image: &Path) -> Result<Option<[u64; 2]>> {
    let patterns = Patterns {
        label: r"<(L\d+)>:$",
        instruction: r"^\s+[a-z]+_",
        branch: r"\bs_c?branch\w* (L\d+)",
        load: r"\b(global|flat)_load",
    };
    let mut objdump = kit.llvm.tool("llvm-objdump");
    longest(
        &objdump
            .args(["--disassemble", "--symbolize-operands"])
            .arg(image)
            .read()?,
        &patterns,
    )
}

/// Returns its instructions and its loads. A straight loop is a run of instructions that ends in a
/// branch to its start, and has no other jump.
fn longest(listing: &str, patterns: &Patterns) -> Result<Option<[u64; 2]>> {
    let [label, instruction, branch, load] = [
        patterns.label,
        patterns.instruction,
        patterns.branch,
        patterns.load,
    ]
    .map(Regex::new);
    let (label, instruction, branch, load) = (label?, instruction?, branch?, load?);
    let (mut places, mut loops) = (HashMap::new(), Vec::new());
    let (mut count, mut loads, mut last_branch) = (0, 0, 0);
    for line in listing.lines() {
        if let Some(found) = label.captures(line) {
            places.insert(found[1].to_owned(), [count, loads]);
        } else if instruction.is_match(line) {
            count += 1;
            loads += u64::from(load.is_match(line));
            if let Some(found) = branch.captures(line) {
                let start = places
                    .get(&found[1])
                    .filter(|start| last_branch <= start[0] && start[1] < loads);
                loops.extend(start.map(|start| [count - start[0], loads - start[1]]));
                last_branch = count;
            }
        }
    }
    Ok(loops.into_iter().max())
}
