//! Finds functions, source lines and stack variables in an image's debug information.

use addr2line::gimli::{self, AttributeValue, Operation};
use anyhow::Result;
use object::{Object, ObjectSection};

use crate::{Frame, Variable};

type Reader<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;
type Unit<'u, 'a> = gimli::UnitRef<'u, Reader<'a>>;

/// The longest chain of references that is followed, as damaged ones can form a loop.
const MAX_LINKS: u32 = 32;

fn load(elf: &[u8]) -> Result<gimli::Dwarf<Reader<'_>>> {
    let file = object::File::parse(elf)?;
    Ok(gimli::Dwarf::load(|id| {
        let section = file.section_by_name(id.name());
        let data = section.map_or(Ok(&[][..]), |section| section.data());
        data.map(|data| Reader::new(data, gimli::LittleEndian))
    })?)
}

/// Returns a function that gives the source frames of the instruction at a virtual address, the
/// innermost inlined function first. There are none if the image has no usable debug information.
pub fn source_frames(elf: &[u8]) -> impl Fn(u64) -> Vec<Frame> {
    let context = load(elf).ok();
    let context = context.and_then(|dwarf| addr2line::Context::from_dwarf(dwarf).ok());
    let find = move |address| {
        let mut found = context
            .as_ref()?
            .find_frames(address)
            .skip_all_loads()
            .ok()?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next().ok()? {
            frames.push(Frame {
                function: frame
                    .function
                    .and_then(|name| Some(name.raw_name().ok()?.into())),
                source: frame
                    .location
                    .and_then(|at| Some((at.file?.into(), at.line?))),
                instruction: None,
            });
        }
        Some(frames)
    };
    move |address| find(address).unwrap_or_default()
}

/// The name and the virtual address of each function that has code of its own.
pub fn functions(elf: &[u8]) -> Vec<(String, u64)> {
    let find = || -> Result<Vec<(String, u64)>> {
        let (dwarf, context) = (load(elf)?, addr2line::Context::from_dwarf(load(elf)?)?);
        let (mut headers, mut functions) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs()? {
                if entry.tag() == gimli::DW_TAG_subprogram
                    && let Some(start) = entry.attr_value(gimli::DW_AT_low_pc)
                    && let Some(start) = dwarf.attr_address(&unit, start)?
                {
                    let mut frames = context.find_frames(start).skip_all_loads()?;
                    let outermost = std::iter::from_fn(|| frames.next().ok()?).last();
                    if let Some(name) = outermost.and_then(|frame| frame.function) {
                        functions.push((name.raw_name()?.into(), start));
                    }
                }
            }
        }
        Ok(functions)
    };
    find().unwrap_or_default()
}

/// The variable that is in scope at a virtual address and holds the stack's byte at `offset`.
/// `frame_base` is given the number of the register that the function counts from, if it names
/// one, and returns its offset in the stack.
pub fn stack_variable(
    elf: &[u8],
    address: u64,
    offset: u64,
    frame_base: impl Fn(Option<u16>) -> Option<u64>,
) -> Option<Variable> {
    let dwarf = load(elf).ok()?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let (unit, mut entries) = (unit.unit_ref(&dwarf), unit.entries());
        let (mut base, mut skipped_depth) = (None, isize::MAX);
        while let Some(entry) = entries.next_dfs().ok()? {
            if entry.depth() > skipped_depth {
                continue;
            }
            skipped_depth = isize::MAX;
            match entry.tag() {
                gimli::DW_TAG_subprogram
                | gimli::DW_TAG_inlined_subroutine
                | gimli::DW_TAG_lexical_block
                    if !covers(unit, entry, address) =>
                {
                    skipped_depth = entry.depth();
                }
                gimli::DW_TAG_subprogram => {
                    base = match operations(unit, entry, gimli::DW_AT_frame_base)[..] {
                        [Operation::Register { register }] => frame_base(Some(register.0)),
                        [] => frame_base(None),
                        _ => None,
                    }
                }
                gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                    let found = base.and_then(|base| variable(unit, entry, base));
                    let found =
                        found.filter(|found| offset.wrapping_sub(found.offset) < found.size);
                    if found.is_some() {
                        return found;
                    }
                }
                _ => {}
            }
        }
    }
    None
}

fn covers<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>, address: u64) -> bool {
    unit.die_ranges(entry).is_ok_and(|mut ranges| {
        std::iter::from_fn(|| ranges.next().ok()?)
            .any(|range| (range.begin..range.end).contains(&address))
    })
}

fn operations<'a>(unit: Unit, entry: &Entry<'a>, name: gimli::DwAt) -> Vec<Operation<Reader<'a>>> {
    let Some(AttributeValue::Exprloc(expression)) = entry.attr_value(name) else {
        return Vec::new();
    };
    let mut operations = expression.operations(unit.encoding());
    std::iter::from_fn(|| operations.next().ok()?).collect()
}

fn variable<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>, base: u64) -> Option<Variable> {
    // The longer form names an address space.
    let ([Operation::FrameOffset { offset }]
    | [
        Operation::FrameOffset { offset },
        Operation::UnsignedConstant { .. },
        Operation::Swap,
        Operation::Deref { space: true, .. },
    ]) = operations(unit, entry, gimli::DW_AT_location)[..]
    else {
        return None;
    };
    let declared = |unit: Unit<'_, 'a>, entry: &Entry<'a>| {
        let name = unit
            .attr_string(entry.attr_value(gimli::DW_AT_name)?)
            .ok()?;
        Some(Variable {
            name: name.to_string_lossy().into(),
            offset: base.checked_add_signed(offset)?,
            size: size(unit, entry, MAX_LINKS)?,
        })
    };
    declared(unit, entry).or_else(|| follow(unit, entry, gimli::DW_AT_abstract_origin, &declared))
}

/// Applies `then` to the entry that an attribute refers to, which may be in another unit.
fn follow<'a, T>(
    unit: Unit<'_, 'a>,
    entry: &Entry<'a>,
    name: gimli::DwAt,
    then: &dyn Fn(Unit<'_, 'a>, &Entry<'a>) -> Option<T>,
) -> Option<T> {
    match entry.attr_value(name)? {
        AttributeValue::UnitRef(offset) => then(unit, &unit.entry(offset).ok()?),
        AttributeValue::DebugInfoRef(offset) => {
            let dwarf = unit.dwarf;
            let mut headers = dwarf.units();
            let (offset, header) = std::iter::from_fn(|| headers.next().ok()?)
                .find_map(|header| Some((offset.to_unit_offset(&header)?, header)))?;
            let unit = dwarf.unit(header).ok()?;
            then(unit.unit_ref(dwarf), &unit.entry(offset).ok()?)
        }
        _ => None,
    }
}

/// The bytes that a variable or a type takes.
fn size<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>, links: u32) -> Option<u64> {
    if let Some(size) = entry.attr_value(gimli::DW_AT_byte_size) {
        return size.udata_value();
    }
    let links = links.checked_sub(1)?;
    let inner = || {
        follow(unit, entry, gimli::DW_AT_type, &|unit, entry| {
            size(unit, entry, links)
        })
    };
    match entry.tag() {
        gimli::DW_TAG_pointer_type
        | gimli::DW_TAG_reference_type
        | gimli::DW_TAG_rvalue_reference_type => Some(unit.encoding().address_size.into()),
        gimli::DW_TAG_array_type => {
            let mut tree = unit.entries_tree(Some(entry.offset())).ok()?;
            let (mut dimensions, mut size) = (tree.root().ok()?.children(), inner()?);
            while let Some(dimension) = dimensions.next().ok()? {
                let count = dimension.entry().attr_value(gimli::DW_AT_count)?;
                size = size.checked_mul(count.udata_value()?)?;
            }
            Some(size)
        }
        _ => inner(),
    }
}
