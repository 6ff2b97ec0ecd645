//! The calls that a warp is inside.

use lanework_machine::Activation;

use crate::Gpu;
use crate::registers::{FRAME_POINTER, Registers, STACK_POINTER};
use crate::syntax::Span;

pub struct Calls {
    /// The callers as they were at each call, outermost first.
    pub callers: Vec<Activation>,
    /// On gfx90a the stack and frame pointers count the bytes of all lanes together.
    pointer_shift: u32,
}

impl Calls {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            callers: Vec::new(),
            pointer_shift: match gpu {
                Gpu::Gfx90a => 6,
                Gpu::Gfx1100 => 0,
            },
        }
    }

    /// The innermost call, which is at instruction `pc`.
    #[inline]
    pub fn current(&self, pc: usize, registers: &Registers) -> Activation {
        let read = |first| registers.scalar(Span { first, count: 1 }).bits as u32;
        Activation {
            pc: pc as u32,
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
