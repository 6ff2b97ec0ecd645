//! Instructions whose result has another type than their sources: comparisons and conversions.

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::SHARED_WINDOW;

use super::Decoder;
use super::opcode::Opcode;
use super::operations::ROUNDINGS;
use crate::alu::{EQUAL, GREATER, LESS, Mode, UNORDERED, float, integer};
use crate::code::{Fetch, Source, Target};
use crate::syntax::Operand;
use crate::types::Type;

fn relation(name: &str) -> Option<u8> {
    let ordered = |name| match name {
        "eq" => Some(EQUAL),
        "ne" => Some(LESS | GREATER),
        "lt" | "lo" => Some(LESS),
        "le" | "ls" => Some(LESS | EQUAL),
        "gt" | "hi" => Some(GREATER),
        "ge" | "hs" => Some(GREATER | EQUAL),
        "num" => Some(LESS | EQUAL | GREATER),
        "nan" => Some(UNORDERED),
        _ => None,
    };
    ordered(name).or_else(|| Some(ordered(name.strip_suffix('u')?)? | UNORDERED))
}

impl<'a> Decoder<'a, '_> {
    pub(super) fn comparison(
        &mut self,
        opcode: &mut Opcode,
        destination: &Operand<'a>,
        rest: &[Operand<'a>],
    ) -> Result<()> {
        let result_type = if opcode.name == "set" {
            Some(opcode.ty()?)
        } else {
            None
        };
        let ty = opcode.ty()?;
        let relation = opcode.take_with(relation).context("it has no relation")?;
        let mode = Mode {
            relation,
            flush: opcode.take("ftz"),
            ..Mode::of(ty.element())
        };
        let compare = if ty.is_float() {
            float::COMPARE
        } else {
            integer::COMPARE
        };
        let combine = opcode.choose(&[
            ("and", integer::AND),
            ("or", integer::OR),
            ("xor", integer::XOR),
        ]);
        let types = [ty, ty, Type::PREDICATE];
        let sources = self.typed_sources(rest, &types[..2 + usize::from(combine.is_some())])?;
        let is_pair = matches!(destination, Operand::Pair(..));
        let targets = self.target_pair(destination)?;
        if !is_pair && !ty.packed && combine.is_none() && result_type.is_none() {
            self.emit(targets[0], compare, mode, &sources);
            return Ok(());
        }

        let mut results = Vec::new();
        for index in 0..=u8::from(is_pair) {
            let operands = self.elements(&sources[..2], ty, index);
            // Of two results for one element, the second is for the opposite relation.
            let relation = if index == 1 && !ty.packed {
                !relation & 15
            } else {
                relation
            };
            let holds = self.compute(1, compare, Mode { relation, ..mode }, &operands);
            results.push(combine.map_or(holds, |combine| {
                self.compute(1, combine, mode, &[holds, sources[2]])
            }));
        }
        let truth = match result_type {
            None => 1,
            Some(Type::F32) if !ty.packed => 1f32.to_bits().into(),
            Some(result) if !ty.packed && !result.is_float() => result.mask(),
            Some(_) => bail!("this form is not implemented"),
        };
        let truth = self.constant(truth);
        for (target, holds) in targets.into_iter().zip(results) {
            self.emit(target, integer::SELECT, mode, &[truth, Source::ZERO, holds]);
        }
        Ok(())
    }

    pub(super) fn conversion(
        &mut self,
        opcode: &mut Opcode,
        target: Target,
        rest: &[Operand<'a>],
    ) -> Result<()> {
        let (to, from) = (opcode.ty()?, opcode.ty()?);
        ensure!(!from.packed, "this form is not implemented");
        let rounding = |name: &str| {
            ROUNDINGS
                .iter()
                .find(|known| known.0 == name)
                .map(|known| known.1)
        };
        let integral = opcode.take_with(|name| rounding(name.strip_suffix('i')?));
        let mut mode = Mode {
            from,
            flush: opcode.take("ftz"),
            saturate: opcode.take("sat"),
            ..Mode::of(to.element())
        };
        mode.round = integral
            .or_else(|| opcode.take_with(rounding))
            .unwrap_or(mode.round);
        let operation = match (from.is_float(), to.is_float()) {
            (false, false) if mode.saturate => integer::CONVERT_SATURATING,
            (false, false) => integer::CONVERT,
            (false, true) => float::FROM_INTEGER,
            (true, false) => float::TO_INTEGER,
            (true, true) if integral.is_some() => float::ROUND,
            (true, true) => float::CONVERT,
        };
        let sources = self.typed_sources(rest, &[from; 2][..=usize::from(to.packed)])?;
        let elements = sources
            .into_iter()
            .rev()
            .map(|source| vec![source])
            .collect();
        self.emit_elements(opcode, target, operation, mode, elements);
        Ok(())
    }

    /// Global, constant and parameter addresses are the same as generic ones.
    pub(super) fn address_space(
        &mut self,
        opcode: &mut Opcode,
        target: Target,
        operand: &Operand<'a>,
    ) -> Result<()> {
        let is_test = opcode.name == "isspacep";
        let ty = if is_test { Type::U64 } else { opcode.ty()? };
        let to_generic = !opcode.take("to");
        let address = self.source(operand, ty)?;
        let (operation, other) = if opcode.take("shared") || opcode.take("shared::cta") {
            let window = self.constant(if to_generic {
                SHARED_WINDOW
            } else {
                SHARED_WINDOW.wrapping_neg()
            });
            if is_test {
                (integer::IS_SHARED, Source::ZERO)
            } else {
                (integer::ADD, window)
            }
        } else if opcode.take("local") {
            match (is_test, to_generic) {
                (true, _) => (integer::IS_LOCAL, Source::ZERO),
                (_, true) => (
                    integer::LOCAL_TO_GENERIC,
                    self.fetch(64, Fetch::StackWindow),
                ),
                (_, false) => (integer::MOVE, Source::ZERO),
            }
        } else if is_test {
            (
                opcode.require(&[("global", integer::IS_GLOBAL)])?,
                Source::ZERO,
            )
        } else {
            opcode.require(&[("global", ()), ("const", ()), ("param", ())])?;
            (integer::MOVE, Source::ZERO)
        };
        self.emit(target, operation, Mode::of(ty), &[address, other]);
        Ok(())
    }
}
