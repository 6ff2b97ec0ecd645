//! The calls that a warp is inside.

use lanework_machine::Activation;

use crate::Descriptor;
use crate::registers::{FRAME_POINTER, Registers, STACK_POINTER};
use crate::syntax::Span;

pub struct Calls {
    /// The callers as they were at each call, outermost first.
    pub callers: Vec<Activation>,
    /// The `pc` of the first instruction of the image that the warp is in.
    pub first_pc: u32,
    /// Turns the stack and frame pointers into offsets in one lane's stack.
    pointer_shift: u32,
}

impl Calls {
    pub fn new(descriptor: &Descriptor) -> Self {
        let scale = if descriptor.has_stack_buffer() {
            descriptor.warp_size
        } else {
            1
        };
        Self {
            callers: Vec::new(),
            first_pc: 0,
            pointer_shift: scale.ilog2(),
        }
    }

    /// Whether the stack and frame pointers count the bytes of all lanes together.
    pub fn has_scaled_pointers(&self) -> bool {
        self.pointer_shift != 0
    }

    /// The innermost call, which is at the instruction with this index in its image.
    #[inline]
    pub fn current(&self, index: usize, registers: &Registers) -> Activation {
        let read = |first| registers.scalar(Span { first, count: 1 }).bits as u32;
        Activation {
            pc: self.first_pc + index as u32,
            stack_pointer: read(STACK_POINTER) >> self.pointer_shift,
            frame_pointer: read(FRAME_POINTER) >> self.pointer_shift,
        }
    }

    /// The call whose frame holds `offset`. Each frame starts at its caller's stack pointer.
    pub fn holder(&self, offset: u32, current: Activation) -> Activation {
        let ends_below = |caller: &Activation| caller.stack_pointer <= offset;
        match self.callers.last() {
            Some(last) if !ends_below(last) => {
                let index = self.callers.partition_point(ends_below);
                *self.callers.get(index).unwrap_or(last)
            }
            _ => current,
        }
    }
}
