//! Moves one instruction's data between registers and memory, lane by lane.

use std::cell::RefCell;

use lanework_machine::{Access, Activation, Context, Fault, Lanes, Run, Value};

use super::calls::Calls;
use super::operand::insert;
use super::{run, stack_owner};
use crate::alu::Column;
use crate::alu::atomic::Update;
use crate::alu::integer::sign_extend;
use crate::decode::memory::{Action, Half};
use crate::decode::vector::{Part, Rest};
use crate::definedness;
use crate::registers::{Registers, Row, Word};
use crate::stack::Stack;
use crate::syntax::Span;

/// One instruction's access, with its lanes' addresses worked out.
pub struct Request<'a> {
    pub access: Access,
    pub addresses: &'a Column,
    pub on_stack: Lanes,
    /// The active lanes that the core serves.
    pub elsewhere: Lanes,
    /// The warp's stack window.
    pub window: u64,
    /// Whether it may be a step of an atomic operation on part of a word.
    pub mends: bool,
    pub calls: &'a Calls,
    /// The call that makes the access.
    pub current: Activation,
}

/// An atomic update of one or two bytes is a compare-and-swap loop on the word around them, whose
/// other bytes may be uninitialised. So there a word counts as initialised if any of it is.
pub fn mended(word: Word) -> Word {
    if word.undefined as u32 == u32::MAX {
        word
    } else {
        Word::defined(word.bits)
    }
}

#[inline]
pub fn word_of(value: Value) -> Word {
    Word {
        bits: value.bits as u64,
        undefined: value.undefined as u64,
    }
}

#[inline]
fn value_of(word: Word) -> Value {
    Value {
        bits: word.bits.into(),
        undefined: word.undefined.into(),
    }
}

impl Request<'_> {
    /// `index` says which of the instruction's offsets this is for.
    pub fn perform(
        &self,
        action: &Action,
        index: usize,
        registers: &mut Registers,
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        match *action {
            Action::Load {
                destination,
                signed,
                half,
            } => {
                let count = self.access.size.div_ceil(4) as u16;
                let span = Span {
                    first: destination.first + index as u16 * count,
                    count,
                };
                self.load(span, signed, half, registers, stack, cx)?;
            }
            Action::Store {
                ref sources,
                high_half,
            } => self.store(sources[index], high_half, registers, stack, cx)?,
            Action::Atomic {
                update,
                operand,
                expected,
                destination,
            } => {
                self.update(
                    update,
                    [operand, expected.unwrap_or(operand)],
                    destination,
                    registers,
                    stack,
                    cx,
                )?;
            }
        }
        Ok(())
    }

    #[inline]
    fn run(&self) -> Option<Run> {
        Run::find(self.access, self.elsewhere, self.addresses, 0)
            .filter(|_| self.on_stack.is_empty())
    }

    #[inline]
    fn incoming(&self, value: Value) -> Word {
        if self.mends {
            mended(word_of(value))
        } else {
            word_of(value)
        }
    }

    #[inline]
    fn outgoing(&self, span: Span, lane: usize, registers: &Registers) -> Value {
        let mut value = Value::default();
        for index in (0..span.count).rev() {
            let word = registers.row(span.first + index).get(lane);
            value.bits = value.bits << 32 | u128::from(word.bits);
            value.undefined = value.undefined << 32 | u128::from(word.undefined);
        }
        if self.elsewhere.contains(lane) {
            value.bits = stack_owner::publish(value.bits, self.window, lane);
        }
        value
    }

    #[inline]
    fn deliver(&self, mut value: Value, span: Span, lane: usize, registers: &mut Registers) {
        value.bits = stack_owner::reclaim(value.bits, self.window, lane);
        for index in 0..span.count {
            registers
                .row_mut(span.first + index)
                .set(lane, word_of(value));
            value = Value {
                bits: value.bits >> 32,
                undefined: value.undefined >> 32,
            };
        }
    }

    #[inline]
    fn read(
        &self,
        stack: &mut Stack,
        cx: &mut Context,
        mut deliver: impl FnMut(usize, Value),
    ) -> Result<(), Fault> {
        for lane in self.on_stack {
            let offset = self.addresses[lane] as u32;
            let value = stack.read(lane, offset, self.access.size);
            if value.undefined != 0 {
                cx.note_undefined_on_stack(lane, offset, self.calls.holder(offset, self.current));
            }
            deliver(lane, value);
        }
        cx.load(
            self.access,
            self.elsewhere,
            |lane| self.addresses[lane],
            deliver,
        )
    }

    #[inline]
    fn write(
        &self,
        stack: &mut Stack,
        cx: &mut Context,
        value: impl Fn(usize) -> Value,
    ) -> Result<(), Fault> {
        for lane in self.on_stack {
            stack.write(
                lane,
                self.addresses[lane] as u32,
                self.access.size,
                value(lane),
            );
        }
        cx.store(
            self.access,
            self.elsewhere,
            |lane| self.addresses[lane],
            value,
        )
    }

    /// The usual loads, with nothing left to decide for each lane.
    fn load_words<const N: usize>(
        &self,
        rows: &mut [Row; N],
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        rows.iter_mut()
            .for_each(|row| row.doubtful &= !(self.on_stack | self.elsewhere).0);
        self.read(
            stack,
            cx,
            #[inline(always)]
            |lane, value| {
                let mut word = word_of(value);
                if N == 2 {
                    word.bits = stack_owner::reclaim(word.bits.into(), self.window, lane) as u64;
                }
                for row in rows.iter_mut() {
                    if word.undefined == 0 {
                        row.bits[lane] = word.bits as u32;
                    } else {
                        row.set(lane, word);
                    }
                    word = word.map(|bits| bits >> 32);
                }
            },
        )
    }

    fn load(
        &self,
        span: Span,
        signed: bool,
        half: Option<Half>,
        registers: &mut Registers,
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        if let Some(run) = self.run() {
            let load = match self.access.size {
                4 => run::load::<1>,
                8 => run::load::<2>,
                _ => run::load::<4>,
            };
            if load(run, span.first, self.window, registers, cx)? {
                return Ok(());
            }
        }
        if self.on_stack.is_empty()
            && let Some(run) = Run::find_overlapping(self.access, self.elsewhere, self.addresses)
            && run::load_overlapping(run, span, self.window, registers, cx)?
        {
            return Ok(());
        }
        if self.access.size == 8 {
            return self.load_words::<2>(registers.rows_mut(span.first), stack, cx);
        }
        if self.access.size == 4 && !self.mends {
            return self.load_words::<1>(registers.rows_mut(span.first), stack, cx);
        }
        if self.access.size > 4 {
            return self.read(stack, cx, |lane, value| {
                self.deliver(value, span, lane, registers)
            });
        }
        let (row, width) = (registers.row_mut(span.first), 8 * self.access.size as u32);
        self.read(stack, cx, |lane, value| {
            let mut word = self.incoming(value);
            if signed {
                word = word.map(|bits| sign_extend(bits, width) as u64);
            }
            if let Some(half) = half {
                word = insert(
                    word,
                    Part::half(half == Half::High),
                    Rest::Keep,
                    row.get(lane),
                );
            }
            row.set(lane, word);
        })
    }

    fn store(
        &self,
        span: Span,
        high_half: bool,
        registers: &Registers,
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        if let Some(run) = self.run() {
            let store = match self.access.size {
                4 => run::store::<1>,
                8 => run::store::<2>,
                _ => run::store::<4>,
            };
            if store(run, span.first, self.window, registers, cx)? {
                return Ok(());
            }
        }
        if self.access.size == 8 && self.on_stack.is_empty() {
            let (low, high) = (registers.row(span.first), registers.row(span.first + 1));
            return self.write(
                stack,
                cx,
                #[inline(always)]
                |lane| {
                    let word = low.get(lane).join(high.get(lane).map(|bits| bits << 32));
                    Value {
                        bits: stack_owner::publish(word.bits.into(), self.window, lane),
                        ..value_of(word)
                    }
                },
            );
        }
        if self.access.size > 4 {
            return self.write(stack, cx, |lane| self.outgoing(span, lane, registers));
        }
        let (row, shift) = (registers.row(span.first), if high_half { 16 } else { 0 });
        self.write(stack, cx, |lane| {
            value_of(row.get(lane).map(|bits| bits >> shift))
        })
    }

    fn update(
        &self,
        update: Update,
        operands: [Span; 2],
        destination: Option<Span>,
        registers: &mut Registers,
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let registers = RefCell::new(registers);
        let new = |lane, old| {
            let [operand, expected] =
                operands.map(|span| word_of(self.outgoing(span, lane, &registers.borrow())));
            let apply =
                |[old, operand, expected]: [u64; 3]| [(update.apply)(old, operand, expected)];
            value_of(definedness::apply([self.incoming(old), operand, expected], apply)[0])
        };
        let deliver = |lane, old| {
            destination.inspect(|&span| {
                self.deliver(
                    value_of(self.incoming(old)),
                    span,
                    lane,
                    &mut registers.borrow_mut(),
                )
            });
        };
        for lane in self.on_stack {
            let offset = self.addresses[lane] as u32;
            let old = stack.read(lane, offset, self.access.size);
            stack.write(lane, offset, self.access.size, new(lane, old));
            deliver(lane, old);
        }
        cx.update(
            self.access,
            self.elsewhere,
            |lane| self.addresses[lane],
            new,
            deliver,
        )
    }
}
