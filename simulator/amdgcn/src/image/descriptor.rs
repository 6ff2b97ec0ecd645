//! The 64 bytes that tell the hardware how to start a kernel.

use anyhow::{Context, Result, ensure};
use lanework_machine::{SHARED_WINDOW, WarpPlace};

use super::Dispatch;
use crate::Gpu;
use crate::registers::{EXEC, Registers, SHARED_BASE, Word, low_bits};
use crate::syntax::Span;

/// The bit of a buffer descriptor's first two words that interleaves the lanes, as for stacks.
pub const SWIZZLED: u64 = 1 << 63;

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub shared_bytes: u32,
    /// The stack that each thread needs, apart from recursion and variable-length arrays.
    pub stack_bytes: u32,
    pub argument_bytes: u32,
    pub has_dynamic_stack: bool,
    pub warp_size: u32,
    /// From the descriptor to the first instruction.
    pub(crate) entry_offset: i64,
    /// Whether all warps of a team use the same first-level cache.
    pub(crate) shares_cache: bool,
    gpu: Gpu,
    /// `COMPUTE_PGM_RSRC1` to `COMPUTE_PGM_RSRC3`.
    resources: [u32; 3],
    properties: u32,
}

fn field(word: u32, shift: u32, width: u32) -> u32 {
    word >> shift & low_bits(width) as u32
}

fn flag(word: u32, bit: u32) -> bool {
    field(word, bit, 1) == 1
}

impl Descriptor {
    pub(crate) fn parse(bytes: &[u8], gpu: Gpu) -> Result<Self> {
        let bytes: &[u8; 64] = bytes.try_into().ok().context("it does not have 64 bytes")?;
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let (resources, properties) = ([word(48), word(52), word(44)], word(56));
        ensure!(
            field(resources[0], 12, 4) == 0,
            "only rounding to nearest is implemented"
        );
        ensure!(
            flag(resources[0], 21) && flag(resources[0], 23),
            "only IEEE mode is implemented"
        );
        ensure!(
            !flag(resources[1], 10),
            "the workgroup information register is not implemented"
        );
        Ok(Self {
            shared_bytes: word(0),
            stack_bytes: word(4),
            argument_bytes: word(8),
            has_dynamic_stack: flag(properties, 11),
            warp_size: if gpu == Gpu::Gfx1100 && flag(properties, 10) {
                32
            } else {
                64
            },
            entry_offset: i64::from_le_bytes(bytes.as_chunks().0[2]),
            shares_cache: match gpu {
                Gpu::Gfx90a => !flag(resources[2], 16),
                Gpu::Gfx1100 => !flag(resources[0], 29),
            },
            gpu,
            resources,
            properties,
        })
    }

    /// Whether the code reaches its stack through a buffer, and not by flat scratch instructions.
    /// Its stack and frame pointers then count the bytes of all lanes together.
    pub(crate) fn has_stack_buffer(&self) -> bool {
        flag(self.properties, 0)
    }

    /// The vector registers that each thread is given.
    pub(crate) fn registers(&self) -> u32 {
        let granule = if self.gpu == Gpu::Gfx1100 && self.warp_size == 64 {
            4
        } else {
            8
        };
        (field(self.resources[0], 0, 6) + 1) * granule
    }

    fn blank_registers(&self) -> Registers {
        let ([first, _, third], rows) = (self.resources, self.registers() as usize);
        let first_accumulator = match self.gpu {
            Gpu::Gfx90a => (field(third, 0, 6) as usize + 1) * 4,
            Gpu::Gfx1100 => rows,
        };
        // The rounding and denormal modes, then the two flags that `parse` insists on.
        let mode = field(first, 12, 8) | 0b11 << 8;
        Registers::new(self.warp_size, rows, first_accumulator, mode)
    }

    /// The registers with which a warp starts.
    pub(crate) fn initial_registers(&self, dispatch: &Dispatch, place: &WarpPlace) -> Registers {
        let mut registers = self.blank_registers();
        let mut put = |first: &mut u16, count: u16, bits: u64| {
            registers.set_scalar(
                Span {
                    first: *first,
                    count,
                },
                Word::defined(bits),
            );
            *first += count;
        };
        // Each warp has stacks of its own here, so their base and the warp's offset are zero.
        let stack_buffer = [(0, 2, SWIZZLED), (0, 2, u32::MAX.into())];
        let optional = [
            (1, 2, dispatch.packet),
            (2, 2, dispatch.queue),
            (3, 2, dispatch.arguments),
            (4, 2, dispatch.id),
            (5, 2, 0),
            (6, 1, dispatch.stack_bytes.into()),
        ];
        let mut next = 0;
        for (bit, count, bits) in stack_buffer.into_iter().chain(optional) {
            if flag(self.properties, bit) {
                put(&mut next, count, bits);
            }
        }
        let second = self.resources[1];
        next = field(second, 1, 5) as u16;
        for (bit, coordinate) in (7..).zip(place.team) {
            if flag(second, bit) {
                put(&mut next, 1, coordinate.into());
            }
        }
        if self.gpu == Gpu::Gfx90a && flag(second, 0) {
            put(&mut next, 1, 0);
        }
        put(&mut { EXEC }, 2, place.lanes.0);
        put(&mut { SHARED_BASE }, 2, SHARED_WINDOW);

        let dimensions = field(second, 11, 2) + 1;
        for lane in place.lanes {
            let [x, y, z] = place.thread(lane);
            registers.row_mut(0).bits[lane] =
                field(x | y << 10 | z << 20, 0, (10 * dimensions).min(30));
        }
        registers
    }
}
