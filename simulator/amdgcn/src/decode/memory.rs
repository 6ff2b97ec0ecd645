//! Decodes loads, stores and atomic operations.

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::Space;

use super::NOT_IMPLEMENTED;
use super::scalar::Uniform;
use crate::alu::Type;
use crate::alu::atomic::Update;
use crate::syntax::{Atom, Operand, Span, Statement, number};

pub struct Transfer {
    pub segment: Segment,
    pub address: Address,
    /// The bytes that each lane moves at each offset.
    pub size: u32,
    /// The two-address shared-memory instructions have a second offset.
    pub offsets: Vec<i64>,
    pub action: Action,
    /// The `glc` bit of a load, which makes it miss the cache of the compute unit.
    pub coherent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    /// Global memory, read once for the warp into scalar registers.
    Scalar,
    Flat,
    Global,
    Shared,
    Stack,
    /// Whatever the descriptor in these four registers describes.
    Buffer(u16),
}

impl Segment {
    #[inline]
    pub fn space(self) -> Space {
        match self {
            Self::Flat => Space::Generic,
            Self::Global | Self::Scalar => Space::Global,
            Self::Shared => Space::Shared,
            Self::Stack | Self::Buffer(_) => Space::Private,
        }
    }
}

/// The terms of an address, apart from the constant offset.
#[derive(Clone, Copy)]
pub struct Address {
    pub per_lane: Option<Span>,
    pub uniform: [Uniform; 2],
}

pub enum Action {
    Load {
        destination: Span,
        signed: bool,
        half: Option<Half>,
    },
    /// There is one source for each offset.
    Store { sources: Vec<Span>, high_half: bool },
    Atomic {
        update: Update,
        operand: Span,
        expected: Option<Span>,
        destination: Option<Span>,
    },
}

/// The half of a register that a `d16` load fills.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

const ZERO: Uniform = Uniform::Constant(0);

/// Returns `None` for an instruction of another kind.
pub fn decode(statement: &mut Statement) -> Result<Option<Transfer>> {
    let Some((family, name)) = statement.mnemonic.split_once('_') else {
        return Ok(None);
    };
    let transfer = match family {
        "s" if name.starts_with("load_") => scalar(name, statement)?,
        "ds" => shared(name, statement)?,
        "flat" | "global" | "scratch" | "buffer" => vector(family, name, statement)?,
        _ => return Ok(None),
    };
    let words = transfer.size.div_ceil(4) as usize;
    let fits = |span: &Span| usize::from(span.count) == words;
    let sizes_agree = match &transfer.action {
        Action::Load { destination, .. } => {
            usize::from(destination.count) == words * transfer.offsets.len()
        }
        Action::Store { sources, .. } => sources.iter().all(fits),
        Action::Atomic {
            operand,
            expected,
            destination,
            ..
        } => fits(operand) && expected.iter().chain(destination).all(fits),
    };
    ensure!(sizes_agree, "an operand has the wrong size");
    Ok(Some(transfer))
}

/// What the end of a load's or a store's name says.
struct Shape {
    size: u32,
    signed: bool,
    half: Option<Half>,
}

impl Shape {
    fn parse(name: &str) -> Result<Self> {
        let has = |word| name.split('_').any(|part| part == word);
        let mut formats = name
            .split('_')
            .skip(1)
            .filter(|part| !["d16", "hi", "2addr", "stride64"].contains(part));
        let format = formats.next().context(NOT_IMPLEMENTED)?;
        let size = match format {
            _ if formats.next().is_some() => bail!(NOT_IMPLEMENTED),
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dword" | "b32" => 4,
            "dwordx2" | "b64" => 8,
            "dwordx3" | "b96" => 12,
            "dwordx4" | "b128" => 16,
            "dwordx8" | "b256" => 32,
            "dwordx16" | "b512" => 64,
            _ => bail!(NOT_IMPLEMENTED),
        };
        let signed = ["sbyte", "sshort", "i8", "i16"].contains(&format);
        let half = has("d16").then_some(if has("hi") { Half::High } else { Half::Low });
        Ok(Self { size, signed, half })
    }

    fn load(&self, destination: Span) -> Action {
        Action::Load {
            destination,
            signed: self.signed,
            half: self.half,
        }
    }

    fn store(&self, sources: Vec<Span>) -> Action {
        Action::Store {
            sources,
            high_half: self.half == Some(Half::High),
        }
    }
}

fn registers(statement: &mut Statement) -> Result<Span> {
    statement.next_operand()?.vector()
}

fn offset(statement: &mut Statement, name: &str) -> Result<i64> {
    let offset = statement.take_number(name)?.unwrap_or(0);
    Ok(i32::try_from(offset)
        .context("the offset is too large")?
        .into())
}

fn scalar(name: &str, statement: &mut Statement) -> Result<Transfer> {
    let shape = Shape::parse(name)?;
    let action = shape.load(statement.next_operand()?.scalar()?);
    let base = Uniform::next(statement, Type::Unsigned64)?;
    let word = statement.next_word()?;
    let (index, constant) = match number(word) {
        Ok(constant) => (ZERO, constant),
        Err(_) => (
            Uniform::new(Operand::parse(word)?.atom, Type::Int32)?,
            offset(statement, "offset")?,
        ),
    };
    Ok(Transfer {
        segment: Segment::Scalar,
        address: Address {
            per_lane: None,
            uniform: [base, index],
        },
        size: shape.size,
        offsets: vec![constant],
        action,
        coherent: statement.take_flag("glc"),
    })
}

fn vector(family: &str, name: &str, statement: &mut Statement) -> Result<Transfer> {
    let coherent = statement.take_flag("glc");
    // These only change how long a line stays in the caches.
    statement.take_flag("slc");
    statement.take_flag("dlc");
    let loads = name.starts_with("load_");
    let atomic = name.strip_prefix("atomic_");
    // Buffer instructions name their data first, and atomic ones overwrite it with the result.
    let is_buffer = family == "buffer";
    let first = (loads || is_buffer || atomic.is_some() && coherent)
        .then(|| registers(statement))
        .transpose()?;
    let per_lane = match statement.next_operand()?.atom {
        Atom::Vector(span) if span.count <= 2 => Some(span),
        Atom::Nothing => None,
        _ => bail!("expected an address"),
    };
    let data = match first {
        Some(first) if loads || is_buffer => first,
        _ => registers(statement)?,
    };
    let (segment, base) = match family {
        "flat" => (Segment::Flat, ZERO),
        "global" => (Segment::Global, Uniform::next(statement, Type::Unsigned64)?),
        "scratch" => (Segment::Stack, Uniform::next(statement, Type::Int32)?),
        _ => {
            ensure!(
                statement.take_flag("offen") == per_lane.is_some(),
                "indexed buffers are not implemented"
            );
            let descriptor = statement.next_operand()?.scalar()?.first;
            (
                Segment::Buffer(descriptor),
                Uniform::next(statement, Type::Int32)?,
            )
        }
    };
    let (size, action) = if let Some(name) = atomic {
        let update = Update::named(name).context(NOT_IMPLEMENTED)?;
        let count = (update.size / 4) as u16;
        let compares = name.starts_with("cmpswap");
        ensure!(
            data.count == count << u32::from(compares),
            "an operand has the wrong size"
        );
        let action = Action::Atomic {
            update,
            operand: Span {
                first: data.first,
                count,
            },
            expected: compares.then_some(Span {
                first: data.first + count,
                count,
            }),
            destination: first.filter(|_| coherent).map(|span| Span {
                count: span.count.min(count),
                ..span
            }),
        };
        (update.size, action)
    } else {
        ensure!(loads || name.starts_with("store_"), NOT_IMPLEMENTED);
        let shape = Shape::parse(name)?;
        (
            shape.size,
            if loads {
                shape.load(data)
            } else {
                shape.store(vec![data])
            },
        )
    };
    ensure!(size <= 16, NOT_IMPLEMENTED);
    Ok(Transfer {
        segment,
        address: Address {
            per_lane,
            uniform: [base, ZERO],
        },
        size,
        offsets: vec![offset(statement, "offset")?],
        action,
        coherent,
    })
}

fn shared(name: &str, statement: &mut Statement) -> Result<Transfer> {
    let verb = name.split('_').next().unwrap_or_default();
    let loads = verb == "load" || verb.starts_with("read");
    let stores = verb == "store" || verb.starts_with("write");
    let first = (loads || name.contains("_rtn_"))
        .then(|| registers(statement))
        .transpose()?;
    let per_lane = Some(Span {
        count: 1,
        ..registers(statement)?
    });
    let mut offsets = vec![offset(statement, "offset")?];
    let (size, action) = if loads || stores {
        let shape = Shape::parse(name)?;
        if verb.contains('2') || name.contains("_2addr_") {
            let stride = if name.contains("st64") || name.contains("stride64") {
                64
            } else {
                1
            };
            let unit = i64::from(shape.size) * stride;
            offsets = vec![
                offset(statement, "offset0")? * unit,
                offset(statement, "offset1")? * unit,
            ];
        }
        let action = match first {
            Some(destination) if loads => shape.load(destination),
            _ => shape.store(
                offsets
                    .iter()
                    .map(|_| registers(statement))
                    .collect::<Result<_>>()?,
            ),
        };
        (shape.size, action)
    } else {
        let update = Update::named(&name.replace("_rtn", "")).context(NOT_IMPLEMENTED)?;
        let mut operand = registers(statement)?;
        // The two generations order the operands of a compare-and-swap differently.
        let expected = match verb {
            "cmpst" => Some(std::mem::replace(&mut operand, registers(statement)?)),
            "cmpstore" => Some(registers(statement)?),
            _ => None,
        };
        (
            update.size,
            Action::Atomic {
                update,
                operand,
                expected,
                destination: first,
            },
        )
    };
    ensure!(size <= 16, NOT_IMPLEMENTED);
    let address = Address {
        per_lane,
        uniform: [ZERO; 2],
    };
    Ok(Transfer {
        segment: Segment::Shared,
        address,
        size,
        offsets,
        action,
        coherent: false,
    })
}
