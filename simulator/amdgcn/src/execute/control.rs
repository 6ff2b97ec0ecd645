//! Executes branches, calls, waits and access to hardware registers.

use lanework_machine::{Arrival, Context, Fault, Kind, Lanes, Scope, Step};

use super::{State, require_uniform};
use crate::decode::control::{Condition, Control, Field};
use crate::decode::scalar::Uniform;
use crate::image::{Image, Images, instruction_at};
use crate::ordering::Reach;
use crate::registers::{M0, NUMBERED_SCALARS, SCC, Word, low_bits};
use crate::syntax::Span;

/// A function that calls keeps its return address on the stack, which overflows before this.
const MAX_CALL_DEPTH: usize = 1 << 20;
const INDEX: Span = Span {
    first: M0,
    count: 1,
};

impl State {
    pub(super) fn control(
        &mut self,
        control: Control,
        images: &Images,
        cx: &mut Context,
    ) -> Result<Step, Fault> {
        let (registers, image) = (&mut self.registers, &*images[self.image].1);
        match control {
            Control::Nothing => {}
            Control::Branch { condition, target } => {
                if condition.map_or(Ok(true), |condition| self.holds(condition, cx))? {
                    self.go_to(target, image)?;
                }
            }
            Control::ReadAddress(span) => {
                registers.set_scalar(span, Word::defined(image.base.wrapping_add(self.address)))
            }
            Control::Jump { target, link } => self.jump(target, link, images, cx)?,
            Control::End => return Ok(Step::Exit),
            Control::Trap => return Err(Fault::new(Kind::Trap, "the kernel stopped itself")),
            Control::Barrier => {
                self.check_arrival(images, cx)?;
                self.ordering.settle(Reach::default(), cx);
                return Ok(Step::Barrier(Arrival {
                    unfenced: true,
                    ..Arrival::default()
                }));
            }
            Control::Sleep => return Ok(Step::Yield),
            Control::Wait(counts) => self.ordering.wait(counts),
            Control::Invalidate { whole_device } => cx.acquire(if whole_device {
                Scope::Device
            } else {
                Scope::Team
            }),
            Control::ReadClock(span) => registers.set_scalar(span, Word::defined(cx.clock())),
            Control::ReadCycles(span) => {
                registers.set_scalar(span, Word::defined(cx.clock() & low_bits(20)))
            }
            Control::ReadMode {
                destination,
                field: Field { shift, width },
            } => {
                registers.set_scalar(
                    destination,
                    Word::defined(u64::from(registers.mode >> shift) & low_bits(width)),
                );
            }
            Control::WriteMode {
                source,
                field: Field { shift, width },
            } => {
                let mask = (low_bits(width) << shift) as u32;
                let changed =
                    (registers.mode ^ (source.read(registers).bits << shift) as u32) & mask;
                if changed & !0xf0 != 0 {
                    let message =
                        "of the floating-point modes, only those for denormals can be changed";
                    return Err(Fault::new(Kind::Unsupported, message));
                }
                registers.mode ^= changed;
            }
            Control::StartIndexing { index, operands } => {
                let index = index.read(registers).map(|bits| bits & 0xff);
                registers.set_scalar(INDEX, index.join(Word::defined(u64::from(operands) << 12)));
                registers.indexing = true;
            }
            Control::StopIndexing => registers.indexing = false,
            Control::MoveRelative {
                destination,
                source,
                indexed_source,
            } => {
                self.move_relative(destination, source, indexed_source);
            }
        }
        Ok(Step::Next)
    }

    /// `s_barrier` counts a warp whichever lanes are active. If its lanes reach a barrier by
    /// different paths, it is counted once for each, and the team falls out of step.
    fn check_arrival(&mut self, images: &Images, cx: &Context) -> Result<(), Fault> {
        let lanes = Lanes(self.registers.exec());
        if lanes.is_empty() || cx.options().no_checks {
            return Ok(());
        }
        let pc = self.calls.first_pc + self.next as u32 - 1;
        match self.last_barrier.replace((pc, lanes)) {
            Some((site, others)) if (others & lanes).is_empty() => {
                let message = "the lanes of a warp must reach a barrier together";
                let note = format!("lanes {:#x} arrived without these", others.0);
                let (image, index) = instruction_at(images, site);
                let frames = image.locate(index).unwrap_or_default();
                Err(Fault::new(Kind::DivergentBarrier, message).with_note(note, frames))
            }
            _ => Ok(()),
        }
    }

    fn holds(
        &self,
        Condition { register, if_zero }: Condition,
        cx: &Context,
    ) -> Result<bool, Fault> {
        let span = if register == SCC {
            Span {
                first: SCC,
                count: 1,
            }
        } else {
            self.registers.mask_span(register)
        };
        let word = self.registers.scalar(span);
        // One bit that is known to be set decides the matter.
        if word.bits & !word.undefined == 0 {
            require_uniform(word, "a branch", &self.registers, cx)?;
        }
        Ok((word.bits == 0) == if_zero)
    }

    fn go_to(&mut self, address: u64, image: &Image) -> Result<(), Fault> {
        self.next = image.code.index_of(address).ok_or_else(|| {
            let message = format!(
                "jump to {:#x}, where there is no instruction",
                image.base.wrapping_add(address)
            );
            Fault::new(Kind::OutOfBounds, message)
        })?;
        self.address = address;
        Ok(())
    }

    fn jump(
        &mut self,
        target: Span,
        link: Option<Span>,
        images: &Images,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let target = require_uniform(self.registers.scalar(target), "a call", &self.registers, cx)?;
        let caller = self.calls.current(self.next - 1, &self.registers);
        let return_address = images[self.image].1.base.wrapping_add(self.address);
        // Images lie apart, so only the nearest below the target can hold it.
        let distance = |&index: &usize| target.wrapping_sub(images[index].1.base);
        self.image = (0..images.len()).min_by_key(distance).unwrap_or(0);
        let (first_pc, image) = &images[self.image];
        self.calls.first_pc = *first_pc;
        self.go_to(target.wrapping_sub(image.base), image)?;
        let pc = first_pc + self.next as u32;
        cx.enter(pc, Lanes(self.registers.exec()));
        if let Some(link) = link {
            if self.calls.callers.len() == MAX_CALL_DEPTH {
                return Err(Fault::new(
                    Kind::StackOverflow,
                    format!("calls are nested {MAX_CALL_DEPTH} deep"),
                ));
            }
            self.calls.callers.push(caller);
            self.registers
                .set_scalar(link, Word::defined(return_address));
        } else if let Some(caller) = self.calls.callers.pop_if(|caller| caller.pc + 1 == pc)
            // clang 22 uses a scaled pointer as a variable-length array's address, beyond its frame.
            && !(self.calls.has_scaled_pointers() && self.has_resized_frame)
        {
            self.stack.forget_above(caller.stack_pointer.into());
        }
        Ok(())
    }

    /// As on hardware, a read that misses the registers gets `s0`, and such a write is dropped.
    fn move_relative(&mut self, mut destination: Span, mut source: Uniform, indexed_source: bool) {
        let index = self.registers.scalar(INDEX);
        let displaced = |span: Span| {
            let first = u64::from(span.first) + index.bits;
            (first + u64::from(span.count) <= NUMBERED_SCALARS.into()).then_some(Span {
                first: first as u16,
                ..span
            })
        };
        if !indexed_source {
            let Some(span) = displaced(destination) else {
                return;
            };
            destination = span;
        } else if let Uniform::Register(span) = &mut source {
            *span = displaced(*span).unwrap_or(Span { first: 0, ..*span });
        }
        let mut word = source.read(&self.registers);
        word.undefined |= lanework_machine::undefined::all(index.undefined);
        self.registers.set_scalar(destination, word);
    }
}
