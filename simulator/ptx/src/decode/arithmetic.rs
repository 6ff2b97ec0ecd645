//! Instructions that only compute.

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::SHARED_WINDOW;
use rustc_apfloat::Round;

use super::Decoder;
use super::opcode::Opcode;
use super::operand::exactly;
use crate::alu::{EQUAL, GREATER, LESS, Mode, Operation, UNORDERED, float, integer};
use crate::code::{CARRY, Fetch, Micro, Source, Target};
use crate::syntax::Operand;
use crate::types::Type;

const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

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

/// The operation, and how many sources it takes.
fn float_operation(opcode: &mut Opcode, mode: &mut Mode) -> Result<(Operation, usize)> {
    mode.round = opcode.choose(&ROUNDINGS).unwrap_or(mode.round);
    mode.flush = opcode.take("ftz");
    mode.saturate = opcode.take("sat");
    let approximate = opcode.take("approx");
    let coarse = approximate && mode.flush && mode.ty == Type::F64;
    if matches!(opcode.name, "min" | "max") && opcode.take("NaN") {
        mode.relation = UNORDERED;
    }
    let is_plain = !mode.flush && !mode.saturate && mode.round == Round::NearestTiesToEven;
    macro_rules! fastest {
        ($name:ident) => {
            match mode.ty {
                Type::F32 if is_plain => float::single::$name,
                Type::F64 if is_plain => float::double::$name,
                _ => float::$name,
            }
        };
    }
    Ok(match opcode.name {
        "add" => (fastest!(ADD), 2),
        "sub" => (fastest!(SUBTRACT), 2),
        "mul" => (fastest!(MULTIPLY), 2),
        "fma" | "mad" => (fastest!(FUSED), 3),
        "div" if approximate => (float::DIVIDE_APPROXIMATELY, 2),
        "div" => {
            opcode.take("full");
            (float::DIVIDE, 2)
        }
        "rcp" if coarse => (float::COARSE_RECIPROCAL, 1),
        "rcp" => (float::RECIPROCAL, 1),
        "rsqrt" if coarse => (float::COARSE_RECIPROCAL_ROOT, 1),
        "rsqrt" => (float::RECIPROCAL_ROOT, 1),
        "sqrt" => (float::SQUARE_ROOT, 1),
        "sin" => (float::SINE, 1),
        "cos" => (float::COSINE, 1),
        "tanh" => (float::TANH, 1),
        "lg2" => (float::LOG2, 1),
        "ex2" => (float::EXP2, 1),
        "neg" => (float::NEGATE, 1),
        "abs" => (float::ABSOLUTE, 1),
        "copysign" => (float::COPY_SIGN, 2),
        "min" => (float::MIN, 2),
        "max" => (float::MAX, 2),
        "testp" => {
            let finite = float::NORMAL_OR_ZERO | float::SUBNORMAL;
            mode.relation = opcode.require(&[
                ("finite", finite),
                ("infinite", float::INFINITE),
                ("number", finite | float::INFINITE),
                ("notanumber", float::NAN),
                ("normal", float::NORMAL_OR_ZERO),
                ("subnormal", float::SUBNORMAL),
            ])?;
            (float::TEST, 1)
        }
        _ => bail!("the simulator does not implement it"),
    })
}

/// The operation, and the types of its sources.
fn integer_operation(opcode: &mut Opcode, mode: &mut Mode) -> Result<(Operation, Vec<Type>)> {
    use integer::*;
    let (ty, count) = (mode.ty, Type::U32);
    let same = |operation, sources| (operation, vec![ty; sources]);
    if matches!(opcode.name, "shf" | "szext" | "bmsk") {
        mode.saturate = opcode.require(&[("clamp", true), ("wrap", false)])?;
    }
    let name = opcode.name;
    Ok(match name {
        "add" => same(
            if opcode.take("sat") {
                ADD_SATURATING
            } else {
                ADD
            },
            2,
        ),
        "sub" => same(
            if opcode.take("sat") {
                SUBTRACT_SATURATING
            } else {
                SUBTRACT
            },
            2,
        ),
        "mul" if opcode.take("wide") => same(MULTIPLY_WIDE, 2),
        "mad" if opcode.take("wide") => (
            MULTIPLY_WIDE,
            vec![
                ty,
                ty,
                Type {
                    bits: ty.bits * 2,
                    ..ty
                },
            ],
        ),
        "mul" | "mad" | "mul24" | "mad24" => {
            let [low, high] = if name.ends_with("24") {
                [MULTIPLY_24, MULTIPLY_24_HIGH]
            } else {
                [MULTIPLY, MULTIPLY_HIGH]
            };
            same(
                opcode.require(&[("lo", low), ("hi", high)])?,
                if name.starts_with("mad") { 3 } else { 2 },
            )
        }
        "div" => same(DIVIDE, 2),
        "rem" => same(REMAINDER, 2),
        "sad" => same(DIFFERENCE, 3),
        "abs" => same(ABSOLUTE, 1),
        "neg" => same(NEGATE, 1),
        "min" => same(MIN, 2),
        "max" => same(MAX, 2),
        "and" => same(AND, 2),
        "or" => same(OR, 2),
        "xor" => same(XOR, 2),
        "not" => same(NOT, 1),
        "cnot" => same(IS_ZERO, 1),
        "lop3" => same(LOOKUP, 4),
        "popc" => same(COUNT_ONES, 1),
        "clz" => same(LEADING_ZEROS, 1),
        "brev" => same(REVERSE, 1),
        "bfind" => same(
            if opcode.take("shiftamt") {
                NORMALISING_SHIFT
            } else {
                HIGHEST_BIT
            },
            1,
        ),
        "fns" => same(NTH_SET, 3),
        "prmt" => same(PERMUTE, 3),
        "shf" => same(
            opcode.require(&[("l", FUNNEL_LEFT), ("r", FUNNEL_RIGHT)])?,
            3,
        ),
        "szext" => same(EXTEND_FROM, 2),
        "bmsk" => same(BIT_MASK, 2),
        "shl" => (SHIFT_LEFT, vec![ty, count]),
        "shr" => (SHIFT_RIGHT, vec![ty, count]),
        "bfe" => (EXTRACT, vec![ty, count, count]),
        "bfi" => (INSERT, vec![ty, ty, count, count]),
        _ => bail!("the simulator does not implement it"),
    })
}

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
        let relu = opcode.take("relu");
        let mut results = Vec::new();
        for element in 0..=u8::from(ty.packed) {
            let result = if ty.packed {
                self.temporary(ty.bits)
            } else {
                target
            };
            let sources = self.elements(&sources, ty, element);
            self.emit(result, operation, mode, &sources);
            if relu {
                self.clamp_to_zero(result, mode);
            }
            results.push(result.into());
        }
        if ty.packed {
            self.pack(target, &results, ty.bits);
        }
        Ok(())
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
    fn elements(&mut self, sources: &[Source], ty: Type, element: u8) -> Vec<Source> {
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

    fn comparison(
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

    fn conversion(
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
        let relu = opcode.take("relu");
        let mut results = Vec::new();
        for source in self.typed_sources(rest, &[from; 2][..=usize::from(to.packed)])? {
            let result = if to.packed {
                self.temporary(to.bits)
            } else {
                target
            };
            self.emit(result, operation, mode, &[source]);
            if relu {
                self.clamp_to_zero(result, mode);
            }
            results.insert(0, result.into());
        }
        if to.packed {
            self.pack(target, &results, to.bits);
        }
        Ok(())
    }

    /// Global, constant and parameter addresses are the same as generic ones.
    fn address_space(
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
        let carry_in = if opcode.name.ends_with('c') {
            flag.into()
        } else {
            Source::ZERO
        };
        let (mut sources, sum, carry) = match opcode.name {
            "add" | "addc" => (
                self.typed_sources(rest, &[ty; 2])?,
                integer::ADD_THREE,
                integer::CARRY,
            ),
            "sub" | "subc" => (
                self.typed_sources(rest, &[ty; 2])?,
                integer::SUBTRACT_THREE,
                integer::BORROW,
            ),
            "mad" | "madc" => {
                let half =
                    opcode.require(&[("lo", integer::MULTIPLY), ("hi", integer::MULTIPLY_HIGH)])?;
                let sources = self.typed_sources(rest, &[ty; 3])?;
                let product = self.compute(ty.bits, half, mode, &sources[..2]);
                (
                    vec![product, sources[2]],
                    integer::ADD_THREE,
                    integer::CARRY,
                )
            }
            _ => bail!("it has no carry"),
        };
        sources.push(carry_in);
        let result = self.compute(ty.bits, sum, mode, &sources);
        if carries_out {
            self.emit(flag, carry, mode, &sources);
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
