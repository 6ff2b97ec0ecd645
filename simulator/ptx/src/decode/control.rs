//! Branches, calls, barriers and the collective instructions of a warp.

use anyhow::{Context, Result, bail, ensure};

use super::memory::OPERATORS;
use super::opcode::Opcode;
use super::operand::exactly;
use super::{Binding, Decoder};
use crate::code::{
    Action, Barrier, Call, Callee, Collective, CollectiveKind, Control, Service, Source, Tally,
    Target,
};
use crate::link::Symbol;
use crate::syntax::Operand;
use crate::types::Type;

impl<'a> Decoder<'a, '_> {
    pub(super) fn control(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<Option<Action>> {
        let name = opcode.name;
        if matches!(name, "bra" | "brx" | "call" | "ret") {
            opcode.take("uni");
        }
        let control = match name {
            "trap" | "brkpt" => return Ok(Some(Action::Trap)),
            "nanosleep" => return opcode.ty().map(|_| Some(Action::Sleep)),
            "ret" => Control::Return,
            "exit" => Control::Exit,
            "bra" => {
                let &[Operand::Name(label, 0)] = operands else {
                    bail!("it takes a label")
                };
                Control::Branch(self.label(label)?)
            }
            "brx" if opcode.take("idx") => {
                let &[ref index, Operand::Name(list, 0)] = operands else {
                    bail!("it takes an index and a list")
                };
                let Binding::Targets(labels) = self.binding(list)? else {
                    bail!("{list} is not a list of labels")
                };
                let targets = labels
                    .iter()
                    .map(|label| self.label(label))
                    .collect::<Result<_>>()?;
                Control::Switch(self.source(index, Type::U32)?, targets)
            }
            "call" => Control::Call(Box::new(self.call(operands)?)),
            "bar" if opcode.take("warp") => self.collective(opcode, operands)?,
            "bar" | "barrier" => Control::Barrier(Box::new(self.barrier(opcode, operands)?)),
            "shfl" | "vote" | "match" | "redux" => self.collective(opcode, operands)?,
            _ => return Ok(None),
        };
        Ok(Some(Action::Control(control)))
    }

    fn label(&mut self, name: &'a str) -> Result<u32> {
        match self.binding(name)? {
            Binding::Label(pc) => Ok(pc),
            _ => bail!("{name} is not a label"),
        }
    }

    /// The registers that hold an argument or a result.
    fn parameter_registers(&mut self, operand: &Operand<'a>) -> Result<Option<Vec<Target>>> {
        let &Operand::Name(name, 0) = operand else {
            return Ok(None);
        };
        Ok(match self.binding(name)? {
            Binding::Parameter(registers, _) => Some(
                registers
                    .map(|register| Target { register, bits: 64 })
                    .collect(),
            ),
            Binding::Register(_) => Some(self.targets(operand)?),
            _ => None,
        })
    }

    fn call(&mut self, operands: &[Operand<'a>]) -> Result<Call> {
        let (outputs, rest) = match operands {
            [Operand::List(outputs), rest @ ..] => (&outputs[..], rest),
            _ => (&[][..], operands),
        };
        let (name, inputs) = match rest {
            [Operand::Name(name, 0), Operand::List(inputs), ..] => (*name, &inputs[..]),
            [Operand::Name(name, 0), ..] => (*name, &[][..]),
            _ => bail!("it names no function"),
        };
        let callee = match (self.lookup(name), name) {
            (Some(Binding::Symbol(Symbol::Function(index))), _) => {
                self.function.callees.push(index);
                Callee::Direct(index)
            }
            (Some(Binding::Register(pointer)), _) => {
                self.function.calls_indirectly = true;
                Callee::Indirect(pointer.into())
            }
            (None, "vprintf") => Callee::Service(Service::Vprintf),
            (None, "malloc") => Callee::Service(Service::Malloc),
            (None, "free") => Callee::Service(Service::Free),
            (None, "__assertfail") => Callee::Service(Service::AssertFail),
            _ => bail!("no module with PTX defines the function {name}"),
        };
        let (mut arguments, mut results) = (Vec::new(), Vec::new());
        for input in inputs {
            match self.parameter_registers(input)? {
                Some(registers) => arguments.extend(registers.into_iter().map(Source::from)),
                None => arguments.push(self.source(input, Type::U64)?),
            }
        }
        for output in outputs {
            results.extend(
                self.parameter_registers(output)?
                    .context("a result has nowhere to go")?,
            );
        }
        Ok(Call {
            callee,
            arguments,
            results,
        })
    }

    fn barrier(&mut self, opcode: &mut Opcode, mut operands: &[Operand<'a>]) -> Result<Barrier> {
        opcode.take("cta");
        let aligned = opcode.name == "bar" || opcode.take("aligned");
        let mut tally = None;
        let passes = if opcode.take("red") {
            let kind = opcode.require(&[
                ("popc", Tally::Count),
                ("and", Tally::All),
                ("or", Tally::Any),
            ])?;
            opcode.ty()?;
            let [target, rest @ .., vote] = operands else {
                bail!("it takes a result and a predicate")
            };
            tally = Some((
                kind,
                self.target(target)?,
                self.source(vote, Type::PREDICATE)?,
            ));
            operands = rest;
            false
        } else {
            opcode.require(&[("sync", false), ("arrive", true)])?
        };
        let (id, threads) = match operands {
            [id] if !passes => (id, None),
            [id, threads] => (id, Some(self.source(threads, Type::U32)?)),
            _ => bail!("it takes a barrier and a count of threads"),
        };
        Ok(Barrier {
            id: self.source(id, Type::U32)?,
            threads,
            aligned,
            passes,
            tally,
        })
    }

    fn collective(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<Control> {
        use CollectiveKind::*;
        ensure!(
            opcode.take("sync"),
            "sm_70 and later have only the .sync form"
        );
        if opcode.name == "bar" {
            let members = self.source(&exactly::<1>(operands)?[0], Type::U32)?;
            let (sources, targets) = ([Source::ZERO; 3], [self.temporary(1); 2]);
            return Ok(Control::Collective(Box::new(Collective {
                kind: Sync,
                members,
                sources,
                targets,
            })));
        }
        let ty = opcode.ty()?;
        let (kind, types): (_, &[Type]) = match opcode.name {
            "shfl" => {
                use crate::code::Shuffle::*;
                let modes = [
                    ("up", Up),
                    ("down", Down),
                    ("bfly", Butterfly),
                    ("idx", Index),
                ];
                (Shuffle(opcode.require(&modes)?), &[Type::U32; 3])
            }
            "vote" => {
                let modes = [
                    ("all", All),
                    ("any", Any),
                    ("uni", Uniform),
                    ("ballot", Ballot),
                ];
                (opcode.require(&modes)?, &[Type::PREDICATE])
            }
            "match" => (
                opcode.require(&[("any", MatchAny), ("all", MatchAll)])?,
                &[ty],
            ),
            _ => (Reduce(opcode.require(&OPERATORS[..6])?, ty), &[ty]),
        };
        let [destination, inputs @ .., members] = operands else {
            bail!("it has too few operands")
        };
        let given = self.typed_sources(inputs, types)?;
        Ok(Control::Collective(Box::new(Collective {
            kind,
            members: self.source(members, Type::U32)?,
            sources: std::array::from_fn(|n| given.get(n).copied().unwrap_or(Source::ZERO)),
            targets: self.target_pair(destination)?,
        })))
    }
}
