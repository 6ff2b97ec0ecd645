//! Decodes the instructions and modifiers that move values between lanes.

use anyhow::{Context, Result, bail, ensure};

use super::scalar::Uniform;
use crate::alu::Type;
use crate::syntax::{Span, Statement, enclosed, number};

#[derive(Clone, Copy, Debug)]
pub enum Exchange {
    /// Reads the given lane, or else the first active one.
    ReadLane {
        destination: Span,
        source: u16,
        lane: Option<Uniform>,
    },
    WriteLane {
        destination: u16,
        source: Uniform,
        lane: Uniform,
    },
    Gather {
        destination: u16,
        source: u16,
        pattern: Pattern,
    },
    /// `ds_permute_b32`: each lane names the one that gets its value.
    Scatter {
        destination: u16,
        source: u16,
        index: u16,
        offset: u32,
    },
}

/// How a lane finds the lane that it reads.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    /// `ds_bpermute_b32`: four times the lane's number is in a register.
    Indexed { index: u16, offset: u32 },
    /// `ds_swizzle_b32`, with its encoded pattern.
    Swizzle(u16),
    /// `v_permlane16_b32` and `v_permlanex16_b32`: four bits for each lane of a row.
    InRows {
        selectors: [Uniform; 2],
        other_row: bool,
        fetch_inactive: bool,
        zero_fill: bool,
    },
    /// `v_permlane64_b32`.
    OtherHalf,
}

/// Returns `None` for an instruction of another kind.
pub fn decode(statement: &mut Statement) -> Result<Option<Exchange>> {
    let row = |statement: &mut Statement| anyhow::Ok(statement.next_operand()?.vector()?.first);
    let uniform = |statement: &mut Statement| Uniform::next(statement, Type::Int32);
    Ok(Some(match statement.mnemonic {
        name @ ("v_readlane_b32" | "v_readfirstlane_b32") => Exchange::ReadLane {
            destination: Span {
                count: 1,
                ..statement.next_operand()?.scalar()?
            },
            source: row(statement)?,
            lane: (name == "v_readlane_b32")
                .then(|| uniform(statement))
                .transpose()?,
        },
        "v_writelane_b32" => Exchange::WriteLane {
            destination: row(statement)?,
            source: uniform(statement)?,
            lane: uniform(statement)?,
        },
        name @ ("ds_bpermute_b32" | "ds_permute_b32") => {
            let (destination, index, source) = (row(statement)?, row(statement)?, row(statement)?);
            let offset = statement.take_number("offset")?.unwrap_or(0) as u32;
            match name {
                "ds_permute_b32" => Exchange::Scatter {
                    destination,
                    source,
                    index,
                    offset,
                },
                _ => Exchange::Gather {
                    destination,
                    source,
                    pattern: Pattern::Indexed { index, offset },
                },
            }
        }
        "ds_swizzle_b32" => Exchange::Gather {
            destination: row(statement)?,
            source: row(statement)?,
            pattern: Pattern::Swizzle(swizzle(statement.take("offset").unwrap_or("0"))?),
        },
        name @ ("v_permlane16_b32" | "v_permlanex16_b32") => {
            let options = statement.take_list("op_sel")?.unwrap_or_default();
            let (destination, source) = (row(statement)?, row(statement)?);
            let pattern = Pattern::InRows {
                selectors: [uniform(statement)?, uniform(statement)?],
                other_row: name == "v_permlanex16_b32",
                fetch_inactive: options.first() == Some(&1),
                zero_fill: options.get(1) == Some(&1),
            };
            Exchange::Gather {
                destination,
                source,
                pattern,
            }
        }
        "v_permlane64_b32" => Exchange::Gather {
            destination: row(statement)?,
            source: row(statement)?,
            pattern: Pattern::OtherHalf,
        },
        _ => return Ok(None),
    }))
}

/// Encodes the pattern again: a flag and four selectors, or masks for and, or and xor.
fn swizzle(text: &str) -> Result<u16> {
    let Some(arguments) = enclosed(text, "swizzle(", ")") else {
        return u16::try_from(number(text)?)
            .ok()
            .filter(|&bits| bits < 0xc000)
            .context("this swizzle is not implemented");
    };
    let (kind, rest) = arguments
        .split_once(',')
        .context("expected a swizzle's arguments")?;
    let masks = |and: u8, or: u8, xor: u8| {
        u16::from(and & 31) | u16::from(or & 31) << 5 | u16::from(xor & 31) << 10
    };
    if kind == "BITMASK_PERM" {
        let bits = |ones: &str| {
            rest.trim_matches('"')
                .chars()
                .fold(0, |mask: u8, c| mask << 1 | u8::from(ones.contains(c)))
        };
        return Ok(masks(bits("pi"), bits("1"), bits("i")));
    }
    let numbers = rest
        .split(',')
        .map(|item| Ok(number(item)? as u8))
        .collect::<Result<Vec<_>>>()?;
    Ok(match (kind, &numbers[..]) {
        ("QUAD_PERM", lanes @ [_, _, _, _]) => 0x8000 | u16::from(quad(lanes.iter().copied())),
        ("SWAP", &[size]) => masks(31, 0, size),
        ("REVERSE", &[size]) => masks(31, 0, size.wrapping_sub(1)),
        ("BROADCAST", &[size, lane]) => masks(size.wrapping_neg(), lane, 0),
        _ => bail!("{text} is not implemented"),
    })
}

fn quad(lanes: impl DoubleEndedIterator<Item = u8>) -> u8 {
    lanes
        .rev()
        .fold(0, |selectors, lane| selectors << 2 | lane & 3)
}

/// The lane that a `ds_swizzle_b32` reads.
pub fn swizzled(pattern: u16, lane: usize) -> usize {
    let pattern = usize::from(pattern);
    if pattern & 0x8000 != 0 {
        return lane & !3 | pattern >> (2 * (lane & 3)) & 3;
    }
    lane & 32 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31
}

/// The DPP modifiers, which take an instruction's first operand from other lanes.
pub struct Dpp {
    /// The lane that each one reads, if it has any.
    pub sources: [Option<u8>; 64],
    /// The lanes that the row and bank masks let through.
    pub enabled: u64,
    /// Whether a lane without a source reads zero. Otherwise it writes nothing.
    pub zero_fill: bool,
    pub fetch_inactive: bool,
}

impl Dpp {
    pub fn decode(statement: &mut Statement) -> Result<Self> {
        let rows = statement.take_number("row_mask")?.unwrap_or(15);
        let banks = statement.take_number("bank_mask")?.unwrap_or(15);
        let enabled = (0..64)
            .map(|lane| ((rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) as u64) << lane)
            .sum();
        let in_eights = statement.take_list("dpp8")?;
        let zero_fill = statement.take("bound_ctrl").is_some() || in_eights.is_some();
        let fetch_inactive = statement.take_number("fi")? == Some(1);
        let source = match in_eights
            .map_or_else(|| statement.take_list("quad_perm"), |list| Ok(Some(list)))?
        {
            Some(list) => {
                let size = list.len() as i64;
                ensure!(size == 4 || size == 8, "expected four or eight lanes");
                Box::new(move |lane| {
                    Some(lane & !(size - 1) | list[(lane % size) as usize] & (size - 1))
                })
            }
            None => shift(statement)?,
        };
        let sources = std::array::from_fn(|lane| {
            source(lane as i64)
                .filter(|lane| (0..64).contains(lane))
                .map(|lane| lane as u8)
        });
        Ok(Self {
            sources,
            enabled,
            zero_fill,
            fetch_inactive,
        })
    }
}

type LaneMap = Box<dyn Fn(i64) -> Option<i64>>;

fn shift(statement: &mut Statement) -> Result<LaneMap> {
    type Rule = fn(i64, i64) -> Option<i64>;
    const RULES: [(&str, Rule); 11] = [
        ("row_shl", |lane, by| {
            (lane % 16 + by < 16).then_some(lane + by)
        }),
        ("row_shr", |lane, by| (lane % 16 >= by).then_some(lane - by)),
        ("row_ror", |lane, by| Some(lane & !15 | (lane - by) & 15)),
        ("wave_shl", |lane, by| Some(lane + by)),
        ("wave_shr", |lane, by| Some(lane - by)),
        ("wave_rol", |lane, by| Some((lane + by) & 63)),
        ("wave_ror", |lane, by| Some((lane - by) & 63)),
        ("row_bcast", |lane, last| Some((lane & !last) - 1)),
        ("row_share", |lane, which| Some(lane & !15 | which)),
        ("row_newbcast", |lane, which| Some(lane & !15 | which)),
        ("row_xmask", |lane, mask| Some(lane ^ mask)),
    ];
    for (name, rule) in RULES {
        if let Some(argument) = statement.take_number(name)? {
            return Ok(Box::new(move |lane| rule(lane, argument & 31)));
        }
    }
    for (name, mask) in [("row_mirror", 15), ("row_half_mirror", 7)] {
        if statement.take_flag(name) {
            return Ok(Box::new(move |lane| Some(lane ^ mask)));
        }
    }
    bail!("this DPP pattern is not implemented")
}
