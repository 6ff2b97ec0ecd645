//! Runs one warp, an instruction at a time.

mod address;
mod calls;
mod control;
mod cross_lane;
mod memory;
mod operand;
mod request;
mod run;
mod scalar;
mod stack_owner;
#[cfg(test)]
mod tests;
mod vector;

use std::cell::RefCell;
use std::hash::Hasher;

use lanework_machine::{Context, Fault, Kind as FaultKind, Lanes, Step, Warp};

use crate::decode::{Instruction, Kind};
use crate::image::{Descriptor, Image, Images};
use crate::ordering::Ordering;
use crate::registers::{EXEC, PRIVATE_BASE, Registers, Word};
use crate::stack::Stack;
use crate::syntax::Span;

thread_local! {
    static WORKSPACE: RefCell<vector::Workspace> = const { RefCell::new(vector::Workspace::new()) };
}

pub struct Interpreter {
    images: Images,
    state: State,
}

struct State {
    /// Which of the images it is in.
    image: usize,
    /// The index of the next instruction there.
    next: usize,
    /// The address at which that instruction must start.
    address: u64,
    has_started: bool,
    /// Whether the warp has ever made a variable-length array.
    has_resized_frame: bool,
    registers: Registers,
    stack: Stack,
    calls: calls::Calls,
    /// The instruction of the last barrier, and the lanes that were active there.
    last_barrier: Option<(u32, Lanes)>,
    ordering: Ordering,
}

impl Interpreter {
    pub fn new(
        images: Images,
        entry: usize,
        registers: Registers,
        stack: Stack,
        descriptor: &Descriptor,
    ) -> Self {
        let state = State {
            image: 0,
            next: entry,
            address: images[0].1.code.instructions[entry].address,
            has_started: false,
            has_resized_frame: false,
            registers,
            stack,
            calls: calls::Calls::new(descriptor),
            last_barrier: None,
            ordering: Ordering::new(descriptor.shares_cache),
        };
        Self { images, state }
    }
}

impl Warp for Interpreter {
    fn step(&mut self, cx: &mut Context) -> Result<Step, Fault> {
        let state = &mut self.state;
        let (first_pc, image) = &self.images[state.image];
        if !std::mem::replace(&mut state.has_started, true) {
            let window = Word::defined(cx.warp_stack_window());
            state.registers.set_scalar(
                Span {
                    first: PRIVATE_BASE,
                    count: 2,
                },
                window,
            );
        }
        let index = state.next;
        let instruction = image
            .code
            .instructions
            .get(index)
            .filter(|next| next.address == state.address);
        let instruction = instruction.ok_or_else(|| {
            Fault::new(FaultKind::Invalid, "the warp ran off the end of the code")
        })?;
        cx.begin(first_pc + index as u32, Lanes(state.registers.exec()));
        let clues = image.clues[index];
        if clues.follows_meeting {
            cx.meet();
        }
        (state.next, state.address) = (index + 1, instruction.end);
        state.has_resized_frame |= instruction.resizes_frame;

        let registers = &mut state.registers;
        if !instruction
            .last_registers
            .into_iter()
            .flatten()
            .all(|last| registers.has_row(last))
        {
            let message = format!(
                "`{}` uses more registers than the kernel descriptor gives",
                instruction.text
            );
            return Err(Fault::new(FaultKind::Invalid, message));
        }
        match &instruction.kind {
            Kind::Scalar(operation) => scalar::execute(operation, registers),
            Kind::Vector(bundle) => {
                WORKSPACE.with_borrow_mut(|workspace| workspace.execute(bundle, registers))
            }
            Kind::CrossLane(exchange) => cross_lane::execute(*exchange, registers, cx)?,
            Kind::Memory(transfer) => state.transfer(transfer, clues, cx)?,
            Kind::Control(control) => return state.control(*control, &self.images, cx),
            Kind::Unknown(reason) => return Err(unknown(instruction, reason, image)),
        }
        // Lanes branch by leaving `exec`.
        let undecided = state
            .registers
            .scalar(state.registers.mask_span(EXEC))
            .undefined;
        cx.require_defined(Lanes(undecided), "a branch")?;
        Ok(Step::Next)
    }

    fn hash_state(&self, hasher: &mut dyn Hasher) -> bool {
        hasher.write_usize(self.state.image);
        hasher.write_usize(self.state.next);
        self.state.registers.hash(hasher);
        self.state.stack.hash(hasher);
        true
    }

    fn callers(&self, _lane: usize) -> Vec<u32> {
        let callers = self.state.calls.callers.iter();
        callers.rev().map(|caller| caller.pc).collect()
    }
}

#[cold]
fn unknown(instruction: &Instruction, reason: &str, image: &Image) -> Fault {
    let message = format!(
        "unknown {} instruction `{}`: {reason}",
        image.gpu, instruction.text
    );
    Fault::new(FaultKind::Unsupported, message)
}

/// Faults if a value that is the same for all lanes has uninitialised bits.
#[inline]
fn require_uniform(
    word: Word,
    what: &str,
    registers: &Registers,
    cx: &Context,
) -> Result<u64, Fault> {
    if word.undefined != 0 {
        cx.require_defined(Lanes(registers.exec().max(1)), what)?;
    }
    Ok(word.bits)
}
