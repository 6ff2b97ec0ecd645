//! Instructions that only compute.

use anyhow::{Context, Result, bail, ensure};

use super::Decoder;
use super::opcode::Opcode;
use super::operand::exactly;
use super::operations::{float_operation, integer_operation};
use crate::alu::{Mode, Operation, UNORDERED, float, integer};
use crate::code::{CARRY, Fetch, Micro, Source, Target};
use crate::syntax::Operand;
use crate::types::Type;

impl<'a> Decoder<'a, '_> {
    pub(super) fn arithmetic(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let (destination, rest) = operands
            .split_first()
            .context("the simulator does not implement it")?;
        match opcode.name {
            "mov" => return self.mov(opcode.wide_type()?, destination, &exactly::<1>(rest)?[0]),
            "setp" | "set" => return self.comparison(opcode, destination, rest),
            _ => {}
        }
        let target = self.target(destination)?;
        match opcode.name {
            "cvt" => return self.conversion(opcode, target, rest),
            "cvta" | "isspacep" => {
                return self.address_space(opcode, target, &exactly::<1>(rest)?[0]);
            }
            "dp4a" | "dp2a" => return self.dot_product(opcode, target, rest),
            _ => {}
        }
        let ty = opcode.ty()?;
        let mut mode = Mode::of(ty.element());
        let carries_out = opcode.take("cc");
        let name = opcode.name;
        let (operation, types) = match name {
            "activemask" => {
                self.steps.push(Micro::Fetch(target, Fetch::ActiveMask));
                return Ok(());
            }
            _ if carries_out || matches!(name, "addc" | "subc" | "madc") => {
                return self.extended(opcode, mode, carries_out, target, rest);
            }
            "selp" => (integer::SELECT, vec![ty, ty, Type::PREDICATE]),
            "min" | "max" if rest.len() == 3 && ty == Type::F32 => {
                let (operation, _) = float_operation(opcode, &mut mode)?;
                let sources = self.typed_sources(rest, &[ty; 3])?;
                let first = self.compute(ty.bits, operation, mode, &sources[..2]);
                self.emit(target, operation, mode, &[first, sources[2]]);
                return Ok(());
            }
            "add" | "sub" | "fma" if let Some(narrow) = opcode.take_with(Type::parse) => {
                return self.mixed_precision(opcode, mode, narrow, target, rest);
            }
            _ if ty.is_float() => {
                float_operation(opcode, &mut mode).map(|(op, count)| (op, vec![ty; count]))?
            }
            _ => integer_operation(opcode, &mut mode)?,
        };
        let types: Vec<_> = types
            .into_iter()
            .map(|t| Type {
                packed: ty.packed && t.bits > 1,
                ..t
            })
            .collect();
        let sources = self.typed_sources(rest, &types)?;
        let elements = (0..=u8::from(ty.packed))
            .map(|element| self.elements(&sources, ty, element))
            .collect();
        self.emit_elements(opcode, target, operation, mode, elements);
        Ok(())
    }

    /// Computes one element of `target` from each list of sources, the lowest first.
    pub(super) fn emit_elements(
        &mut self,
        opcode: &mut Opcode,
        target: Target,
        operation: Operation,
        mode: Mode,
        elements: Vec<Vec<Source>>,
    ) {
        let (relu, packed) = (opcode.take("relu"), elements.len() > 1);
        let mut results = Vec::new();
        for sources in elements {
            let result = if packed {
                self.temporary(mode.ty.bits)
            } else {
                target
            };
            self.emit(result, operation, mode, &sources);
            if relu {
                self.clamp_to_zero(result, mode);
            }
            results.push(result.into());
        }
        if packed {
            self.pack(target, &results, mode.ty.bits);
        }
    }

    /// All sources but the last have the `narrow` type, and are widened first.
    fn mixed_precision(
        &mut self,
        opcode: &mut Opcode,
        mut mode: Mode,
        narrow: Type,
        target: Target,
        rest: &[Operand<'a>],
    ) -> Result<()> {
        ensure!(
            mode.ty == Type::F32 && narrow.is_float() && narrow.width() == 16,
            "its types do not match"
        );
        let (operation, count) = float_operation(opcode, &mut mode)?;
        let mut sources = self.typed_sources(rest, &[narrow, narrow, mode.ty][3 - count..])?;
        for source in &mut sources[..count - 1] {
            *source = self.compute(
                32,
                float::CONVERT,
                Mode {
                    from: narrow,
                    ..Mode::of(mode.ty)
                },
                &[*source],
            );
        }
        self.emit(target, operation, mode, &sources);
        Ok(())
    }

    /// One element of each source, if `ty` is packed, and otherwise the sources themselves.
    pub(super) fn elements(&mut self, sources: &[Source], ty: Type, element: u8) -> Vec<Source> {
        let pick = |&source| {
            let part = self.temporary(ty.bits);
            self.extract(part, source, element * ty.bits, ty.element());
            part.into()
        };
        if ty.packed {
            sources.iter().map(pick).collect()
        } else {
            sources.into()
        }
    }

    fn clamp_to_zero(&mut self, target: Target, mode: Mode) {
        let max = if mode.ty.is_float() {
            float::MAX
        } else {
            integer::MAX
        };
        self.emit(
            target,
            max,
            Mode {
                relation: UNORDERED,
                ..mode
            },
            &[target.into(), Source::ZERO],
        );
    }

    fn mov(&mut self, ty: Type, destination: &Operand<'a>, source: &Operand<'a>) -> Result<()> {
        let parts = |operand: &Operand| {
            if let Operand::Vector(parts) = operand {
                parts.len()
            } else {
                1
            }
        };
        let count = parts(destination).max(parts(source));
        ensure!(
            matches!(count, 1 | 2 | 4) && usize::from(ty.width()) >= count,
            "it has {count} elements"
        );
        let part = Type::unsigned(ty.width() / count as u8);
        let targets = self.targets(destination)?;
        let sources = self.sources(source, if parts(source) == 1 { ty } else { part })?;
        match (&targets[..], &sources[..]) {
            _ if targets.len() == sources.len() => targets
                .iter()
                .zip(sources)
                .for_each(|(&t, s)| self.copy(t, s)),
            (&[target], [_, _, ..]) if ty.bits <= 64 => self.pack(target, &sources, part.bits),
            (_, &[whole]) if ty.bits <= 64 => {
                targets
                    .iter()
                    .zip(0..)
                    .for_each(|(&target, n)| self.extract(target, whole, n * part.bits, part));
            }
            _ => bail!("its operands do not match"),
        }
        Ok(())
    }

    /// Addition and subtraction that read or write the carry flag.
    fn extended(
        &mut self,
        opcode: &mut Opcode,
        mode: Mode,
        carries_out: bool,
        target: Target,
        rest: &[Operand<'a>],
    ) -> Result<()> {
        let (ty, flag) = (
            mode.ty,
            Target {
                register: CARRY,
                bits: 1,
            },
        );
        let carry_in = match opcode.name {
            "addc" | "subc" | "madc" => flag.into(),
            "sub" => self.constant(1_u64),
            _ => Source::ZERO,
        };
        let mut sources = match opcode.name {
            "add" | "addc" => self.typed_sources(rest, &[ty; 2])?,
            // Hardware adds the complement, so the flag is set where nothing was borrowed.
            "sub" | "subc" => {
                let sources = self.typed_sources(rest, &[ty; 2])?;
                let complement = self.compute(ty.bits, integer::NOT, mode, &sources[1..]);
                vec![sources[0], complement]
            }
            "mad" | "madc" => {
                let half =
                    opcode.require(&[("lo", integer::MULTIPLY), ("hi", integer::MULTIPLY_HIGH)])?;
                let sources = self.typed_sources(rest, &[ty; 3])?;
                let product = self.compute(ty.bits, half, mode, &sources[..2]);
                vec![product, sources[2]]
            }
            _ => bail!("it has no carry"),
        };
        sources.push(carry_in);
        let result = self.compute(ty.bits, integer::ADD_THREE, mode, &sources);
        if carries_out {
            self.emit(flag, integer::CARRY, mode, &sources);
        }
        self.copy(target, result);
        Ok(())
    }

    fn dot_product(
        &mut self,
        opcode: &mut Opcode,
        target: Target,
        rest: &[Operand<'a>],
    ) -> Result<()> {
        let (count, first_byte) = match opcode.name {
            "dp4a" => (4, 0),
            _ => (2, opcode.require(&[("lo", 0), ("hi", 2)])?),
        };
        let (left, right) = (
            Type {
                bits: 32 / count,
                ..opcode.ty()?
            },
            Type {
                bits: 8,
                ..opcode.ty()?
            },
        );
        let sources = self.typed_sources(rest, &[Type::U32; 3])?;
        let (a, b) = (self.temporary(32), self.temporary(32));
        let mut sum = sources[2];
        for n in 0..count {
            self.extract(a, sources[0], n * left.bits, left.element());
            self.extract(b, sources[1], (first_byte + n) * 8, right.element());
            sum = self.compute(
                32,
                integer::MULTIPLY,
                Mode::of(Type::U32),
                &[a.into(), b.into(), sum],
            );
        }
        self.copy(target, sum);
        Ok(())
    }
}
