//! What a kernel takes of the GPU, as the vendor's assembler or the code object states it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use regex_lite::Regex;

use crate::process::Run;
use crate::{Arch, Kit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    pub registers: u64,
    pub shared_bytes: u64,
    pub stack_bytes: u64,
    /// The kernel's code, and that of every function in its image that is not a kernel.
    pub code_bytes: u64,
}

/// The resources of each kernel of a program, by its symbol.
pub type Kernels = BTreeMap<String, Resources>;

/// Assembles linked PTX with the kit's ptxas, whichever compiler made it.
pub(super) fn of_ptx(kit: &Kit, arch: Arch, ptx: &Path) -> Result<Kernels> {
    let cubin = tempfile::NamedTempFile::new()?;
    let mut ptxas = Command::new(kit.ptxas());
    ptxas.arg(format!("-arch={arch}")).args(["-O3", "-v", "-o"]);
    let output = ptxas.arg(cubin.path()).arg(ptx).capture()?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "ptxas failed:\n{report}");

    let mut kernels = Kernels::new();
    for part in report.split("Compiling entry function '").skip(1) {
        let (name, _) = part.split_once('\'').context("ptxas named no kernel")?;
        // ptxas leaves out some figures that are zero.
        let resources = Resources {
            registers: largest(r"(\d+) registers", part).context("ptxas gave no registers")?,
            shared_bytes: largest(r"(\d+) bytes smem", part).unwrap_or(0),
            stack_bytes: largest(r"(\d+) bytes (?:cumulative )?stack", part).unwrap_or(0),
            code_bytes: 0,
        };
        kernels.insert(name.into(), resources);
    }
    with_code(kernels, cubin.path())
}

/// Reads the notes of an AMD code object.
pub(super) fn of_code_object(kit: &Kit, image: &Path) -> Result<Kernels> {
    let mut readelf = kit.llvm.tool("llvm-readelf");
    let notes = readelf.arg("--notes").arg(image).read()?;
    let symbol = Regex::new(r"\.symbol: +(\S+)\.kd")?;
    let mut kernels = Kernels::new();
    // Only the kernels are list items at this depth.
    for part in notes.split("\n  - ") {
        let Some(name) = symbol.captures(part) else {
            continue;
        };
        let field = |key: &str| {
            largest(&format!(r"\.{key}: +(\d+)"), part)
                .with_context(|| format!("the code object has no {key}"))
        };
        let resources = Resources {
            registers: field("vgpr_count")?,
            shared_bytes: field("group_segment_fixed_size")?,
            stack_bytes: field("private_segment_fixed_size")?,
            code_bytes: 0,
        };
        kernels.insert(name[1].into(), resources);
    }
    with_code(kernels, image)
}

/// Returns the largest number that the one group of `pattern` matches.
fn largest(pattern: &str, text: &str) -> Option<u64> {
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    let matches = pattern.captures_iter(text);
    matches.filter_map(|found| found[1].parse().ok()).max()
}

fn with_code(mut kernels: Kernels, image: &Path) -> Result<Kernels> {
    let bytes = std::fs::read(image)?;
    let file = object::File::parse(&*bytes)?;
    let mut functions = 0;
    for symbol in file.symbols().filter(|s| s.kind() == SymbolKind::Text) {
        let name = symbol.name()?;
        match kernels.get_mut(name) {
            Some(kernel) => kernel.code_bytes = symbol.size(),
            // ptxas copies functions into each kernel, and names them `$kernel$function`.
            None if name.starts_with('$') => {}
            None => functions += symbol.size(),
        }
    }
    for kernel in kernels.values_mut() {
        kernel.code_bytes += functions;
    }
    Ok(kernels)
}
