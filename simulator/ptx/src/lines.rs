//! Source lines for PTX lines.
//!
//! The embedded PTX has blank lines in place of its `.loc` directives. But the cubin has two line
//! tables for its machine code, one into the PTX and one into the source, and joining them on the
//! address recovers the link.

use std::collections::BTreeMap;
use std::path::Path;

use addr2line::gimli::{self, DebugLine, DebugLineOffset, LittleEndian};
use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};

use crate::cubin::Module;

/// Each function's code is given its own range of addresses, this far apart.
const FUNCTION_SHIFT: u32 = 32;

struct Row {
    address: u64,
    file: String,
    line: u32,
}

/// The rows of one table for the functions called `function`, in order of address.
fn rows(file: &object::File, table: &str, function: &str) -> Result<Vec<Row>> {
    let section = file.section_by_name(table).context("no line table")?;
    let mut data = section.data()?.to_vec();
    let mut wanted = Vec::new();
    for (at, relocation) in section.relocations() {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            continue;
        };
        let name = file.symbol_by_index(index)?.name()?;
        // The linker and ptxas add `$`-separated parts to the names of local functions.
        if name == function || name.contains('$') && name.contains(function) {
            wanted.push(index.0 as u64);
        }
        let place = data
            .get_mut(at as usize..)
            .and_then(<[u8]>::first_chunk_mut)
            .context("bad relocation")?;
        let offset = u64::from_le_bytes(*place).wrapping_add_signed(relocation.addend());
        *place = ((index.0 as u64) << FUNCTION_SHIFT | offset & u64::from(u32::MAX)).to_le_bytes();
    }

    let text = |value| match value {
        gimli::AttributeValue::String(text) => {
            gimli::EndianSlice::to_string_lossy(&text).into_owned()
        }
        _ => String::new(),
    };
    let mut found = Vec::new();
    let mut offset = 0;
    while offset < data.len() {
        let program =
            DebugLine::new(&data, LittleEndian).program(DebugLineOffset(offset), 8, None, None)?;
        offset += program.header().unit_length()
            + usize::from(program.header().format().initial_length_size());
        let mut rows = program.rows();
        while let Some((header, row)) = rows.next_row()? {
            if row.end_sequence() || !wanted.contains(&(row.address() >> FUNCTION_SHIFT)) {
                continue;
            }
            let entry = row.file(header).context("bad file number")?;
            let folder = entry.directory(header).map(text).unwrap_or_default();
            found.push(Row {
                address: row.address(),
                file: Path::new(&folder)
                    .join(text(entry.path_name()))
                    .display()
                    .to_string(),
                line: row.line().map_or(0, |line| line.get() as u32),
            });
        }
    }
    found.sort_by_key(|row| row.address);
    Ok(found)
}

/// The source lines of one function.
pub struct Lines {
    /// For each PTX line that left machine code of its own.
    sources: BTreeMap<u32, (String, u32)>,
    /// The lines between two of these all had the same `.loc`.
    blanks: Vec<u32>,
}

impl Lines {
    pub fn new(image: &[u8], module: &Module, function: &str) -> Option<Self> {
        let file = object::File::parse(image).ok()?;
        let source = rows(&file, ".debug_line", function).ok()?;
        let mut sources = BTreeMap::new();
        for ptx in rows(&file, ".nv_debug_line_sass", function).ok()? {
            let covering =
                source[..source.partition_point(|row| row.address <= ptx.address)].last();
            if let Some(row) =
                covering.filter(|row| row.line != 0 && ptx.file.ends_with(&module.name))
                && row.address >> FUNCTION_SHIFT == ptx.address >> FUNCTION_SHIFT
            {
                (sources.entry(ptx.line)).or_insert_with(|| (row.file.clone(), row.line));
            }
        }
        let numbered = module.text.lines().zip(1..);
        let blanks = numbered.filter(|(text, _)| text.trim().is_empty());
        let blanks = blanks.map(|(_, number)| number).collect();
        Some(Self { sources, blanks })
    }

    /// The source file and line of a PTX line. If that left no machine code of its own, the answer
    /// is for its nearest neighbour that did.
    pub fn find(&self, line: u32) -> Option<(String, u32)> {
        let paragraph = |line| self.blanks.partition_point(|&blank| blank < line);
        let before = self.sources.range(..line).next_back();
        let neighbours = before.into_iter().chain(self.sources.range(line..).next());
        let distance = |other| (paragraph(other) != paragraph(line), other.abs_diff(line));
        let (_, source) = neighbours.min_by_key(|&(&other, _)| distance(other))?;
        Some(source.clone())
    }
}
