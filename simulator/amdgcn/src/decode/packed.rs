//! Decodes the vector instructions whose operands are pairs, or halves of registers.

use anyhow::{Context, Result, ensure};

use super::NOT_IMPLEMENTED;
use super::vector::{Destination, Operation, Part, Rest, Source, accumulates, operation, sized};
use crate::alu::Type;
use crate::syntax::{Atom, Operand, Span, Statement};

/// One flag for each source, as `op_sel` and its kin give them.
pub fn flags(statement: &mut Statement, name: &str, default: bool) -> Result<[bool; 3]> {
    let list = statement.take_list(name)?.unwrap_or_default();
    Ok(std::array::from_fn(|index| {
        list.get(index).map_or(default, |&flag| flag == 1)
    }))
}

/// A packed instruction is the ordinary one, done for each half of its destination.
pub fn packed(name: &str, statement: &mut Statement) -> Result<Vec<Operation>> {
    let clamp = statement.take_flag("clamp");
    let selectors = [
        flags(statement, "op_sel", false)?,
        flags(statement, "op_sel_hi", true)?,
    ];
    let negations = [
        flags(statement, "neg_lo", false)?,
        flags(statement, "neg_hi", false)?,
    ];
    let target = statement.next_operand()?;
    let mut operands = statement
        .operands
        .drain(..)
        .map(Operand::parse)
        .collect::<Result<Vec<_>>>()?;
    operands.extend(accumulates(name).then_some(target));
    let span = target.vector()?;

    let half = |side: usize| {
        let mut operation = operation(name, clamp)?;
        // `v_pk_mov_b32` takes one half from each operand, and picks both with `op_sel`.
        let (selectors, indices) = match name {
            "mov_b32" => (selectors[0], side..side + 1),
            _ => (selectors[side], 0..operands.len().min(3)),
        };
        let width = operation.function.result.context(NOT_IMPLEMENTED)?.width();
        let formats = &operation.function.sources;
        let uniform_width = formats.iter().all(|format| format.width() == width);
        ensure!(
            uniform_width && !operation.function.has_flag,
            NOT_IMPLEMENTED
        );
        ensure!(
            indices.len() == formats.len() && indices.end <= operands.len(),
            "wrong number of operands"
        );
        ensure!(
            u32::from(span.count) * 16 == width,
            "an operand has the wrong size"
        );
        for (index, &format) in indices.zip(formats) {
            let source = half_of(operands[index], format, selectors[index])?;
            operation.sources.push(Source {
                negate: negations[side][index],
                ..source
            });
        }
        operation.destination = Some(match width {
            16 => Destination {
                span,
                part: Some((Part::half(side == 1), Rest::Keep)),
            },
            _ => Destination {
                span: Span {
                    first: span.first + side as u16,
                    count: 1,
                },
                part: None,
            },
        });
        Ok(operation)
    };
    (0..2).map(half).collect()
}

fn half_of(mut operand: Operand, format: Type, high: bool) -> Result<Source> {
    match &mut operand.atom {
        _ if format.width() == 16 => operand.high_half = Some(high),
        Atom::Scalar(span) | Atom::Vector(span) => {
            ensure!(span.count == 2, "an operand has the wrong size");
            *span = Span {
                first: span.first + u16::from(high),
                count: 1,
            };
        }
        Atom::Integer(value) if high => *value >>= 32,
        constant if high => *constant = Atom::Integer(0),
        _ => {}
    }
    Source::new(operand, format)
}

/// A single-precision multiply-add in which `op_sel_hi` marks the operands that are halves.
pub fn mixed(name: &str, statement: &mut Statement) -> Result<Operation> {
    let function = if name == "fma_mix_f32" {
        "fma_f32"
    } else {
        "fma_mix_f16"
    };
    let mut operation = operation(function, statement.take_flag("clamp"))?;
    let part = (name != "fma_mix_f32").then_some((Part::half(name == "fma_mixhi_f16"), Rest::Keep));
    let span = sized(statement.next_operand()?.vector()?, Type::Float32)?;
    operation.destination = Some(Destination { span, part });
    let halves = flags(statement, "op_sel_hi", false)?;
    for (is_half, high) in halves.into_iter().zip(flags(statement, "op_sel", false)?) {
        let format = if is_half {
            Type::Float16
        } else {
            Type::Float32
        };
        let mut operand = statement.next_operand()?;
        operand.high_half = is_half.then_some(high || operand.high_half == Some(true));
        let source = Source::new(operand, format)?;
        operation.sources.push(Source {
            format: Type::Float32,
            widen: is_half,
            ..source
        });
    }
    Ok(operation)
}
