//! Gives the names that a function declares their registers and their places in its frame.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use lanework_machine::MAX_TEAM_THREADS;

use super::{Binding, Decoder, Scope};
use crate::code::{FIRST_PARAMETER, Signature, Spill, Target};
use crate::syntax::{self, Operand, StateSpace, Statement, Variable};

const MAX_PARAMETER_BYTES: u64 = 1 << 16;

impl<'a> Decoder<'a, '_> {
    pub(super) fn registers(&mut self, count: u32) -> Range<u32> {
        self.function.registers = self.function.registers.saturating_add(count);
        self.function.registers - count..self.function.registers
    }

    pub(super) fn register(&mut self, bits: u8) -> Target {
        Target {
            register: self.registers(bits.div_ceil(64).into()).start,
            bits,
        }
    }

    pub(super) fn local(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.function.local_bytes.next_multiple_of(align);
        self.function.local_bytes = offset + size;
        self.function.local_align = self.function.local_align.max(align);
        offset
    }

    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes
            .last_mut()
            .expect("the parameters' scope stays open")
    }

    pub(super) fn declare_signature(
        &mut self,
        source: &'a syntax::Function<'a>,
        body: &[Statement],
    ) -> Result<()> {
        if source.is_kernel {
            let max_threads = source
                .max_threads
                .unwrap_or(u64::MAX)
                .min(MAX_TEAM_THREADS.into()) as u32;
            let mut signature = Signature {
                max_threads,
                ..Signature::default()
            };
            for parameter in &source.parameters {
                let end = signature.arguments.last().map_or(0, |last| last.end);
                let start = end.next_multiple_of(parameter.align as usize);
                let bytes = start..start + parameter.size as usize;
                ensure!(
                    bytes.end as u64 <= MAX_PARAMETER_BYTES,
                    "its arguments exceed {MAX_PARAMETER_BYTES} bytes"
                );
                signature.arguments.push(bytes.clone());
                self.scope()
                    .names
                    .insert(parameter.name, Binding::Argument(bytes));
            }
            self.function.kernel = Some(signature);
            return Ok(());
        }

        let addressed: HashSet<_> = body
            .iter()
            .filter_map(|statement| match statement {
                Statement::Instruction(syntax::Instruction {
                    opcode, operands, ..
                }) if !opcode.starts_with("call") => {
                    if let [_, Operand::Name(name, _)] = operands[..] {
                        Some(name)
                    } else {
                        None
                    }
                }
                _ => None,
            })
            .collect();
        for parameter in &source.parameters {
            self.declare(parameter)?;
            if let Some(Binding::Parameter(registers, _)) =
                self.scope().names.get(parameter.name).cloned()
                && addressed.contains(parameter.name)
            {
                let offset = self.local(registers.len() as u64 * 8, parameter.align.max(8));
                self.function.spills.push(Spill { registers, offset });
                self.scope()
                    .names
                    .insert(parameter.name, Binding::Local(offset));
            }
        }
        self.function.parameters = FIRST_PARAMETER..self.function.registers;
        source
            .results
            .iter()
            .try_for_each(|result| self.declare(result))?;
        self.function.results = self.function.parameters.end..self.function.registers;
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: &Variable<'a>) -> Result<()> {
        let Variable {
            name,
            size,
            align,
            ty,
            ..
        } = *variable;
        let binding = match (variable.space, variable.range) {
            (StateSpace::Register, Some(count)) => {
                self.scope().ranges.insert(name, (count, ty.width()));
                return Ok(());
            }
            (StateSpace::Register, None) => Binding::Register(self.register(ty.width())),
            (StateSpace::Parameter, None) => {
                ensure!(
                    size <= MAX_PARAMETER_BYTES,
                    "{name} exceeds {MAX_PARAMETER_BYTES} bytes"
                );
                let count = size.div_ceil(8) as u32;
                let registers = match self
                    .spare_parameters
                    .iter()
                    .position(|spare| spare.len() == count as usize)
                {
                    Some(index) => self.spare_parameters.swap_remove(index),
                    None => self.registers(count),
                };
                self.scope().parameters.push(registers.clone());
                Binding::Parameter(registers, size)
            }
            (StateSpace::Local, None) => Binding::Local(self.local(size, align)),
            (StateSpace::Shared, None) => Binding::Symbol(self.symbols.add_shared(variable)),
            _ => bail!("the declaration of {name} inside a function is not supported"),
        };
        self.scope().names.insert(name, binding);
        Ok(())
    }

    pub(super) fn lookup(&mut self, name: &'a str) -> Option<Binding<'a>> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u64>();
        for depth in (0..self.scopes.len()).rev() {
            if let Some(binding) = self.scopes[depth].names.get(name) {
                return Some(binding.clone());
            }
            if let Some(&(count, bits)) = self.scopes[depth].ranges.get(prefix)
                && number.as_ref().is_ok_and(|&number| number < count)
            {
                let spare = self
                    .spare_registers
                    .pop_if(|_| bits <= 64 && self.short_lived.contains(name));
                let binding = Binding::Register(
                    spare.map_or_else(|| self.register(bits), |register| Target { register, bits }),
                );
                self.scopes[depth].names.insert(name, binding.clone());
                return Some(binding);
            }
        }
        self.symbols
            .find(self.function.module, name)
            .map(Binding::Symbol)
    }

    /// Frees the row of a register of the function's outermost block.
    pub(super) fn recycle(&mut self, name: &str) {
        if let Some(Binding::Register(target)) =
            self.scopes.get(1).and_then(|scope| scope.names.get(name))
        {
            self.spare_registers.push(target.register);
        }
    }
}
