//! Executes loads, stores and atomic operations.

use std::cell::RefCell;

use lanework_machine::{Access, Context, Fault, Lanes, Scope, Value};

use super::address::{self, Targets};
use super::vector::insert;
use super::{State, stack_owner};
use crate::alu::Column;
use crate::alu::atomic::Update;
use crate::alu::integer::sign_extend;
use crate::decode::memory::{Action, Half, Segment, Transfer};
use crate::decode::vector::{Part, Rest};
use crate::definedness;
use crate::ordering::Reach;
use crate::registers::{Registers, Word};
use crate::stack::Stack;
use crate::syntax::Span;

/// One instruction's access, with its lanes' addresses worked out.
struct Request<'a> {
    access: Access,
    addresses: &'a Column,
    on_stack: Lanes,
    /// The active lanes that the core serves.
    elsewhere: Lanes,
    /// The warp's stack window.
    window: u64,
    /// Whether it may be a step of an atomic operation on part of a word.
    mends: bool,
}

impl State {
    #[inline(never)]
    pub(super) fn transfer(
        &mut self,
        transfer: &Transfer,
        atomic_load: Option<Scope>,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let active = Lanes(self.registers.exec());
        if active.is_empty() && transfer.segment != Segment::Scalar {
            return Ok(());
        }
        let base = address::base(transfer, &self.registers, cx)?;
        if let Some(offset) = address::common_stack_offset(transfer, base, &self.registers, cx)
            && self.copy_rows(transfer, offset, cx)
        {
            return Ok(());
        }
        // Only atomic and scalar accesses need alignment, since HSA turns on unaligned mode.
        let size = transfer.size as usize;
        let access = Access {
            space: transfer.segment.space(),
            size,
            align: if matches!(transfer.action, Action::Atomic { .. }) {
                size
            } else {
                1
            },
            atomicity: self.ordering.atomicity(transfer, atomic_load),
        };
        let compares = matches!(
            transfer.action,
            Action::Atomic {
                expected: Some(_),
                ..
            }
        );
        let mends = size == 4 && (compares || atomic_load == Some(Scope::Device));
        let Self {
            registers,
            stack,
            ordering,
            ..
        } = self;
        if let (Segment::Scalar, Action::Load { destination, .. }) =
            (transfer.segment, &transfer.action)
        {
            ordering.settle(Reach::default(), cx);
            return load_scalar(access, base, *destination, mends, registers, cx);
        }

        let mut targets = Targets::new();
        targets.find(transfer, base, registers, stack, cx)?;
        if targets.reach.global || targets.reach.shared {
            ordering.settle(targets.reach, cx);
            ordering.start(transfer, targets.reach);
        }
        for (index, offset) in transfer.offsets.iter().enumerate() {
            if index > 0 {
                let step = (offset - transfer.offsets[0]) as u32;
                targets
                    .addresses
                    .iter_mut()
                    .for_each(|address| *address = (*address as u32).wrapping_add(step).into());
            }
            let request = Request {
                access,
                addresses: &targets.addresses,
                on_stack: targets.on_stack,
                elsewhere: active - targets.on_stack,
                window: cx.warp_stack_window(),
                mends,
            };
            request.perform(&transfer.action, index, registers, stack, cx)?;
        }
        Ok(())
    }

    /// Moves whole words between registers and one offset of the stacks, if that is what is asked.
    #[inline]
    fn copy_rows(&mut self, transfer: &Transfer, offset: u32, cx: &mut Context) -> bool {
        if !(offset | transfer.size).is_multiple_of(4)
            || !self.stack.holds(offset, transfer.size as usize)
        {
            return false;
        }
        let exec = self.registers.exec();
        let words =
            |span: Span| (span.first..span.first + span.count).zip((offset as usize..).step_by(4));
        match &transfer.action {
            Action::Load { destination, .. } => {
                for (register, at) in words(*destination) {
                    let row = self.stack.row(at);
                    for lane in Lanes(row.doubtful & exec) {
                        cx.note_undefined_on_stack(lane, at as u32);
                    }
                    self.registers.row_mut(register).copy_lanes(row, exec);
                }
            }
            Action::Store { sources, .. } => {
                for (register, at) in words(sources[0]) {
                    self.stack
                        .row(at)
                        .copy_lanes(self.registers.row(register), exec);
                }
            }
            Action::Atomic { .. } => return false,
        }
        true
    }
}

fn load_scalar(
    access: Access,
    address: u64,
    destination: Span,
    mends: bool,
    registers: &mut Registers,
    cx: &mut Context,
) -> Result<(), Fault> {
    // Compilers round a load up to a whole word, or three words up to four, where its alignment
    // keeps it in one page. What lies past the end of the allocation is then uninitialised.
    let size = access.size as u64;
    let left = cx
        .memory()
        .allocation(address)
        .map_or(size, |(base, length)| base + length - address);
    let is_rounded_up = left < size
        && address.is_multiple_of(size)
        && (size == 4 || size >= 16 && left >= size / 4 * 3);
    let (piece, count) = if is_rounded_up {
        (1, left as usize)
    } else {
        (4, access.size / 4)
    };
    let mut words = [Word {
        bits: 0,
        undefined: u32::MAX.into(),
    }; 16];
    cx.load_scalar(
        Access {
            size: piece,
            align: piece,
            ..access
        },
        address,
        count,
        |index, value| {
            let part = Part {
                shift: (index * piece % 4 * 8) as u32,
                width: piece as u32 * 8,
            };
            let word = &mut words[index * piece / 4];
            *word = insert(word_of(value), part, Rest::Keep, *word);
        },
    )?;
    for (first, word) in (destination.first..).zip(words).take(access.size / 4) {
        registers.set_scalar(
            Span { first, count: 1 },
            if mends { mended(word) } else { word },
        );
    }
    Ok(())
}

/// An atomic update of one or two bytes is a compare-and-swap loop on the word around them, whose
/// other bytes may be uninitialised. So there a word counts as initialised if any of it is.
fn mended(word: Word) -> Word {
    if word.undefined as u32 == u32::MAX {
        word
    } else {
        Word::defined(word.bits)
    }
}

#[inline]
fn word_of(value: Value) -> Word {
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
    fn perform(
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
                cx.note_undefined_on_stack(lane, offset);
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

    fn load(
        &self,
        span: Span,
        signed: bool,
        half: Option<Half>,
        registers: &mut Registers,
        stack: &mut Stack,
        cx: &mut Context,
    ) -> Result<(), Fault> {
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
