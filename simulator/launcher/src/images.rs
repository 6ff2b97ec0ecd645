//! Checks that a program is whole, and was built for the GPU to simulate. Otherwise libomptarget
//! would only say that offloading is mandatory and failed.

use std::ffi::CStr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lanework_machine::Arch;
use object::elf::ELFMAG;
use object::{Architecture, Object, ObjectSection, ObjectSegment};

/// The start of LLVM's container for a device image, in version 1.
const MAGIC: &[u8] = b"\x10\xff\x10\xad\x01\0\0\0";

/// The size of the container that starts `bytes`, and the architecture among its properties.
fn container(bytes: &[u8]) -> Option<(usize, &str)> {
    let number = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let text = |at: usize| {
        CStr::from_bytes_until_nul(bytes.get(number(at)?..)?)
            .ok()?
            .to_str()
            .ok()
    };
    let (size, entry) = (number(8)?, number(16)?);
    let (pairs, count) = (
        number(entry.checked_add(8)?)?,
        number(entry.checked_add(16)?)?,
    );
    let mut pairs = (pairs..bytes.len()).step_by(16).take(count);
    Some((
        size,
        text(pairs.find(|&pair| text(pair) == Some("arch"))? + 8)?,
    ))
}

fn architectures(mut section: &[u8]) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(start) = section
        .windows(MAGIC.len())
        .position(|window| window == MAGIC)
    {
        let container = container(&section[start..]);
        found.extend(container.map(|(_, arch)| arch));
        let size = container.map_or(0, |(size, _)| size).max(MAGIC.len());
        section = section[start..].get(size..).unwrap_or_default();
    }
    found
}

/// Whether code built for `image`, as in `sm_90a` or `gfx90a:xnack-`, runs on `gpu`.
fn runs_on(image: &str, gpu: Arch) -> bool {
    match (
        image
            .strip_prefix("sm_")
            .map(|rest| rest.trim_end_matches(['a', 'f']).parse::<u32>()),
        gpu,
    ) {
        (Some(Ok(built)), Arch::Sm(capability)) => {
            built / 10 == capability / 10 && built <= capability
        }
        _ => image.split(':').next() == Some(&gpu.to_string()),
    }
}

/// Whether one of the offload entries of LLVM 22 in `table` stands for that `requires` clause.
fn requires_unified_memory(table: &[u8]) -> bool {
    const IS_REQUIREMENT: u8 = 0x10;
    const UNIFIED_SHARED_MEMORY: u8 = 0x8;
    // The low bytes of an entry's flags and of its data.
    let is_it = |entry: &[u8; 56]| {
        entry[12] & IS_REQUIREMENT != 0 && entry[40] & UNIFIED_SHARED_MEMORY != 0
    };
    table.as_chunks().0.iter().any(is_it)
}

/// What a program with device code says about itself.
#[derive(Default)]
pub struct Traits {
    pub has_debug_information: bool,
    pub requires_unified_memory: bool,
}

pub fn check(program: &Path, gpu: Arch) -> Result<Traits> {
    let name = program.display();
    let bytes = std::fs::read(program).with_context(|| format!("cannot read {name}"))?;
    // A script may start any number of programs.
    if bytes.starts_with(b"#!") {
        return Ok(Traits::default());
    }
    // The C library would hand any other file to a shell.
    ensure!(!bytes.is_empty(), "cannot run {name}: it is empty");
    ensure!(
        bytes.starts_with(&ELFMAG),
        "cannot run {name}: it is neither a compiled program nor a script that starts with #!"
    );
    let damaged = || format!("cannot run {name}: it is cut short or damaged; build it again");
    let file = object::File::parse(&*bytes).with_context(damaged)?;
    for segment in file.segments() {
        segment.data().with_context(damaged)?;
    }
    ensure!(
        file.architecture() == Architecture::X86_64 && file.entry() != 0,
        "cannot run {name}: it is not a linked program for this machine"
    );
    let Some(section) = file.section_by_name(".llvm.offloading") else {
        eprintln!(
            "lanework-sim: warning: {name} itself has no device code (was it built with --offload-arch={gpu}?)"
        );
        return Ok(Traits::default());
    };
    let built = architectures(
        section
            .data()
            .with_context(|| format!("{name} is cut short"))?,
    );
    ensure!(
        built.is_empty() || built.iter().any(|image| runs_on(image, gpu)),
        "{name} was built for {}, not {gpu}; change --arch, or build it with --offload-arch={gpu}",
        built.join(" and ")
    );
    let entries = file.section_by_name("llvm_offload_entries");
    let entries = entries.and_then(|section| section.data().ok());
    Ok(Traits {
        has_debug_information: file.section_by_name(".debug_line").is_some(),
        requires_unified_memory: entries.is_some_and(requires_unified_memory),
    })
}
