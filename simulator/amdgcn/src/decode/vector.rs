//! Decodes vector arithmetic, in all its encodings, into one form.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::NOT_IMPLEMENTED;
use super::cross_lane::Dpp;
use super::packed::{flags, mixed, packed};
use super::scalar::Uniform;
use crate::Gpu;
use crate::alu::{Function, Type};
use crate::registers::{EXEC, VCC};
use crate::syntax::{Atom, Operand, Span, Statement};

/// One or two operations, which read all their operands before any is written.
pub struct Bundle {
    pub operations: Vec<Operation>,
    pub dpp: Option<Dpp>,
    /// The operands that have `m0` added to their number: bit 0 for the first source, and bit 3
    /// for the destination.
    pub indexed: u32,
    /// The destination and source of a plain move, which is most of unoptimised code.
    pub copy: Option<(u16, Place)>,
    /// Whether it computes with whole registers, each lane with its own.
    pub is_plain: bool,
}

pub struct Operation {
    pub function: Function,
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
    /// The first registers of the lane masks that get the function's flag.
    pub masks: Vec<u16>,
    /// Keeps a floating-point result between 0 and 1.
    pub clamp: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    Vector(Span),
    Uniform(Uniform),
    /// Each lane's bit of the mask that starts at this register.
    Mask(u16),
    Lane,
}

/// Some of a register's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub shift: u32,
    pub width: u32,
}

impl Part {
    pub fn half(high: bool) -> Self {
        Self {
            shift: 16 * u32::from(high),
            width: 16,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Source {
    pub place: Place,
    pub format: Type,
    pub part: Option<Part>,
    pub sign_extend: bool,
    /// Whether the part is a half that the function takes as a single.
    pub widen: bool,
    pub absolute: bool,
    pub negate: bool,
}

/// What happens to the bits of a register that are outside the part being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Zero,
    Sign,
    Keep,
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub span: Span,
    pub part: Option<(Part, Rest)>,
}

impl Source {
    pub(super) fn new(operand: Operand, format: Type) -> Result<Self> {
        let place = match (operand.atom, format) {
            (_, Type::Mask) => Place::Mask(operand.scalar()?.first),
            (Atom::Vector(span), _) => Place::Vector(sized(span, format)?),
            (atom, _) => Place::Uniform(Uniform::new(atom, format)?),
        };
        let part = operand
            .high_half
            .map(Part::half)
            .or((format.width() == 16).then(|| Part::half(false)));
        let Operand {
            sign_extend,
            absolute,
            negate,
            ..
        } = operand;
        Ok(Self {
            place,
            format,
            part,
            sign_extend,
            widen: false,
            absolute,
            negate,
        })
    }

    fn implied(place: Place, format: Type) -> Self {
        Self {
            place,
            format,
            part: None,
            sign_extend: false,
            widen: false,
            absolute: false,
            negate: false,
        }
    }
}

pub(super) fn sized(span: Span, format: Type) -> Result<Span> {
    ensure!(
        u32::from(span.count) == format.width().div_ceil(32),
        "an operand has the wrong size"
    );
    Ok(span)
}

impl Bundle {
    fn of(operations: Vec<Operation>) -> Self {
        Self {
            operations,
            dpp: None,
            indexed: 0,
            copy: None,
            is_plain: false,
        }
    }

    /// Derives what follows from the other fields, once they are final.
    pub(super) fn finish(mut self) -> Arc<Self> {
        let is_whole = |operation: &Operation| {
            let mut sources = operation.sources.iter();
            sources.all(|source| source.part.is_none() && !source.widen)
                && operation
                    .destination
                    .is_none_or(|destination| destination.part.is_none())
        };
        self.is_plain = self.copy.is_none()
            && self.dpp.is_none()
            && self.indexed == 0
            && self.operations.iter().all(is_whole);
        Arc::new(self)
    }
}

/// Decodes the two halves of a `v_dual` instruction.
pub fn dual(first: &str, second: &str, gpu: Gpu) -> Result<Bundle> {
    let half = |text| {
        let mut statement = Statement::parse(text);
        let name = statement
            .mnemonic
            .strip_prefix("v_dual_")
            .context(NOT_IMPLEMENTED)?;
        let operation = plain(name, &mut statement, gpu)?;
        statement.finish().map(|()| operation)
    };
    Ok(Bundle::of(vec![half(first)?, half(second)?]))
}

pub fn decode(statement: &mut Statement, gpu: Gpu) -> Result<Bundle> {
    let mnemonic = &statement.mnemonic[2..];
    let suffixes = ["_dpp", "_sdwa", "_e32", "_e64"];
    let name = suffixes
        .iter()
        .fold(mnemonic, |name, suffix| name.trim_end_matches(suffix));
    let mut bundle = match name {
        "swap_b32" | "swap_b16" => Bundle::of(swap(&name.replace("swap", "mov"), statement, gpu)?),
        "movrels_b32" | "movreld_b32" | "movrelsd_b32" => {
            let indexed = u32::from(name.contains("rels")) | u32::from(name.contains("d_")) << 3;
            Bundle {
                indexed,
                ..Bundle::of(vec![plain("mov_b32", statement, gpu)?])
            }
        }
        "fma_mix_f32" | "fma_mixlo_f16" | "fma_mixhi_f16" => {
            Bundle::of(vec![mixed(name, statement)?])
        }
        "dot4_i32_iu8" | "dot8_i32_iu4" => {
            // Here `neg_lo` marks the operands whose parts are signed.
            let name = match flags(statement, "neg_lo", false)? {
                [true, true, _] => name.replace("iu", "i"),
                [false, false, _] => name.replace("i32_iu", "u32_u"),
                _ => bail!("mixed signs are not implemented"),
            };
            Bundle::of(vec![plain(&name, statement, gpu)?])
        }
        _ => match name.strip_prefix("pk_") {
            Some(name) => Bundle::of(packed(name, statement)?),
            None => Bundle::of(vec![plain(name, statement, gpu)?]),
        },
    };
    if mnemonic.ends_with("_dpp") {
        bundle.dpp = Some(Dpp::decode(statement)?);
    }
    if statement.mnemonic == "v_mov_b32_e32" {
        let operation = &bundle.operations[0];
        bundle.copy = operation
            .destination
            .map(|destination| (destination.span.first, operation.sources[0].place));
    }
    Ok(bundle)
}

/// Starts an operation that has no operands yet.
pub(super) fn operation(name: &str, clamp: bool) -> Result<Operation> {
    let mut function = Function::named(name).context(NOT_IMPLEMENTED)?;
    let gives_float = function.result.is_some_and(Type::is_float);
    if clamp && !gives_float {
        function = Function::saturating(name).context("`clamp` is not implemented for it")?;
    }
    let clamp = clamp && gives_float;
    Ok(Operation {
        function,
        sources: Vec::new(),
        destination: None,
        masks: Vec::new(),
        clamp,
    })
}

fn plain(name: &str, statement: &mut Statement, gpu: Gpu) -> Result<Operation> {
    let writes_exec = name.starts_with("cmpx_");
    let mut operation = operation(&name.replace("cmpx_", "cmp_"), statement.take_flag("clamp"))?;
    let high_halves = statement.take_list("op_sel")?.unwrap_or_default();

    let mut target = None;
    if let Some(format) = operation.function.result {
        let operand = *target.insert(statement.next_operand()?);
        let high = operand.high_half.unwrap_or(high_halves.last() == Some(&1));
        let rest = if high || keeps_high_half(name, gpu) {
            Rest::Keep
        } else {
            Rest::Zero
        };
        let part = (format.width() == 16).then_some((Part::half(high), rest));
        operation.destination = Some(Destination {
            span: sized(operand.vector()?, format)?,
            part,
        });
    }
    if operation.function.has_flag && !(writes_exec && gpu == Gpu::Gfx1100) {
        operation
            .masks
            .push(statement.next_operand()?.scalar()?.first);
    }
    operation.masks.extend(writes_exec.then_some(EXEC));

    for (index, &format) in operation.function.sources.iter().enumerate() {
        operation.sources.push(match format {
            Type::Lane => Source::implied(Place::Lane, format),
            Type::Mask if statement.operands.is_empty() => {
                Source::implied(Place::Mask(VCC), format)
            }
            _ if statement.operands.is_empty() && index == 2 && accumulates(name) => {
                Source::new(target.context(NOT_IMPLEMENTED)?, format)?
            }
            _ => {
                let mut source = Source::new(statement.next_operand()?, format)?;
                if high_halves.get(index) == Some(&1) {
                    source.part = Some(Part::half(true));
                }
                source
            }
        });
    }
    // These scale a result only outside IEEE mode, and no kernel may leave that here.
    statement.take_number("div")?;
    statement.take_number("mul")?;
    select_parts(&mut operation, statement)?;
    Ok(operation)
}

pub(super) fn accumulates(name: &str) -> bool {
    ["fmac_", "mac_", "dot2c_", "dot2acc_", "dot4c_", "dot8c_"]
        .iter()
        .any(|stem| name.starts_with(stem))
}

/// On gfx90a, only the 16-bit instructions that can also write the high half leave it alone.
fn keeps_high_half(name: &str, gpu: Gpu) -> bool {
    let stems = [
        "mad_",
        "fma_",
        "div_fixup_",
        "min3_",
        "max3_",
        "med3_",
        "add_i16",
        "sub_i16",
    ];
    gpu == Gpu::Gfx1100
        || !name.contains("legacy") && stems.iter().any(|stem| name.starts_with(stem))
}

/// Applies the SDWA modifiers.
fn select_parts(operation: &mut Operation, statement: &mut Statement) -> Result<()> {
    let part = |selector: &str| {
        Ok(match selector.split_once('_') {
            None if selector == "DWORD" => Part {
                shift: 0,
                width: 32,
            },
            Some(("WORD", index @ ("0" | "1"))) => Part::half(index == "1"),
            Some(("BYTE", index @ ("0" | "1" | "2" | "3"))) => Part {
                shift: 8 * index.parse::<u32>()?,
                width: 8,
            },
            _ => bail!("`{selector}` is not a part of a register"),
        })
    };
    for (source, name) in operation.sources.iter_mut().zip(["src0_sel", "src1_sel"]) {
        source.part = statement.take(name).map(part).transpose()?.or(source.part);
    }
    if let Some(destination) = &mut operation.destination
        && let Some(selector) = statement.take("dst_sel")
    {
        let rest = match statement.take("dst_unused") {
            Some("UNUSED_PAD") => Rest::Zero,
            Some("UNUSED_SEXT") => Rest::Sign,
            Some("UNUSED_PRESERVE") => Rest::Keep,
            _ => bail!("`dst_unused` is missing or unknown"),
        };
        destination.part = Some((part(selector)?, rest));
    }
    Ok(())
}

fn swap(move_name: &str, statement: &mut Statement, gpu: Gpu) -> Result<Vec<Operation>> {
    let mut reversed = statement.clone();
    reversed.operands.reverse();
    Ok(vec![
        plain(move_name, statement, gpu)?,
        plain(move_name, &mut reversed, gpu)?,
    ])
}
