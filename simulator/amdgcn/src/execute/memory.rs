//! Executes loads, stores and atomic operations.

use lanework_machine::{Access, Context, Fault, Lanes, simd};

use super::State;
use super::address::{self, Targets};
use super::operand::insert;
use super::request::{Request, mended, word_of};
use crate::decode::memory::{Action, Segment, Transfer};
use crate::decode::vector::{Part, Rest};
use crate::ordering::{Clues, Reach};
use crate::registers::{Registers, Word};
use crate::syntax::Span;

impl State {
    #[inline(never)]
    pub(super) fn transfer(
        &mut self,
        transfer: &Transfer,
        clues: Clues,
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
            atomicity: self.ordering.atomicity(transfer, clues),
        };
        let compares = matches!(
            transfer.action,
            Action::Atomic {
                expected: Some(_),
                ..
            }
        );
        let mends = size == 4 && (compares || clues.guesses);
        let Self {
            registers,
            stack,
            ordering,
            calls,
            next,
            ..
        } = self;
        if let (Segment::Scalar, Action::Load { destination, .. }) =
            (transfer.segment, &transfer.action)
        {
            ordering.settle(Reach::default(), cx);
            return load_scalar(access, base, *destination, mends, registers, cx);
        }

        let mut targets = Targets::new();
        simd::widest(
            #[inline(always)]
            || targets.find(transfer, base, registers, stack, cx),
        )?;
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
                calls,
                current: calls.current(*next - 1, registers),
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
                    if row.doubtful & exec != 0 {
                        let current = self.calls.current(self.next - 1, &self.registers);
                        let call = self.calls.holder(at as u32, current);
                        for lane in Lanes(row.doubtful & exec) {
                            cx.note_undefined_on_stack(lane, at as u32, call);
                        }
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
