//! A launch of a code object's kernel.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lanework_machine::{
    Activation, Frame, Kernel, Launch, Layout, Multiprocessor, Resources, Variable, Warp,
    WarpPlace, dwarf,
};

use super::{Descriptor, Image, MAX_SHARED_BYTES};
use crate::Gpu;
use crate::execute::Interpreter;
use crate::registers::{FRAME_POINTER, STACK_POINTER};
use crate::stack::Stack;

/// The most stack that a warp can have, which its lanes divide.
const MAX_WARP_STACK_BYTES: u32 = 8 << 20;

/// The number that debug information gives to `s0`.
const DWARF_SGPR0: u16 = 32;

/// What a dispatch packet says about one launch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dispatch {
    /// The address of the kernel's descriptor.
    pub kernel: u64,
    /// Teams in each dimension.
    pub grid: [u32; 3],
    pub team_shape: [u32; 3],
    pub shared_bytes: u32,
    pub stack_bytes: u32,
    pub arguments: u64,
    /// The addresses of the packet and its queue, and its number there.
    pub packet: u64,
    pub queue: u64,
    pub id: u64,
}

/// The images whose code a kernel can call, its own first. Each is with the `pc` of its first
/// instruction, and the others' follow.
pub(crate) type Images = Arc<[(u32, Arc<Image>)]>;

impl Image {
    /// `loaded` are the device's images, into which the kernel may call through a pointer.
    pub fn launch(self: &Arc<Self>, dispatch: Dispatch, loaded: &[Arc<Self>]) -> Result<Launch> {
        let (name, descriptor) = self
            .kernel(dispatch.kernel)
            .context("the image has no such kernel")?;
        let metadata = self.metadata.iter().find(|kernel| kernel.name == name);
        let metadata = metadata.with_context(|| format!("kernel {name} has no metadata"))?;
        let start = dispatch
            .kernel
            .wrapping_add_signed(descriptor.entry_offset)
            .wrapping_sub(self.base);
        let entry = self
            .code
            .index_of(start)
            .with_context(|| format!("kernel {name} has no code"))?;
        let Dispatch {
            grid,
            team_shape,
            shared_bytes,
            stack_bytes,
            ..
        } = dispatch;
        ensure!(
            shared_bytes <= MAX_SHARED_BYTES,
            "kernel {name} asks for {shared_bytes} bytes of shared memory; the limit is {MAX_SHARED_BYTES}"
        );
        let limit = MAX_WARP_STACK_BYTES / descriptor.warp_size;
        ensure!(
            stack_bytes <= limit,
            "kernel {name} asks for {stack_bytes} bytes of stack for each thread; the limit is {limit}"
        );
        let threads = team_shape.into_iter().fold(1, u32::saturating_mul);
        ensure!(
            threads <= metadata.max_threads,
            "kernel {name} was compiled for at most {} threads in a team, not {threads}",
            metadata.max_threads
        );
        let multiprocessor = match self.gpu {
            Gpu::Gfx90a => Multiprocessor::gfx90a(),
            Gpu::Gfx1100 => Multiprocessor::gfx1100(descriptor.warp_size),
        };
        let registers = descriptor.registers();
        let most = multiprocessor.threads_with(registers);
        ensure!(
            threads <= most,
            "kernel {name} takes {registers} registers, which allow {most} threads in a team, not {threads}"
        );
        let others = loaded.iter().filter(|other| !Arc::ptr_eq(self, other));
        let numbered = [self].into_iter().chain(others).scan(0, |end, image| {
            let first = *end;
            *end += image.code.instructions.len() as u32;
            Some((first, image.clone()))
        });
        let kernel = Arc::new(Program {
            images: numbered.collect(),
            name: name.into(),
            registers: metadata.registers,
            descriptor,
            entry,
            dispatch,
        });
        let variables = self.shared.iter().filter(|(kernel, _)| *kernel == start);
        Ok(Launch {
            kernel,
            grid,
            team_shape,
            shared: Layout {
                variables: variables.map(|(_, variable)| variable.clone()).collect(),
                ..Layout::of_size(shared_bytes.into())
            },
            stack_bytes,
        })
    }
}

/// The image that holds an instruction, and its index there.
pub(crate) fn instruction_at(images: &Images, pc: u32) -> (&Image, usize) {
    let (first, image) = &images[images.partition_point(|&(first, _)| first <= pc) - 1];
    (image, (pc - first) as usize)
}

/// A kernel with the arguments of one launch.
struct Program {
    images: Images,
    name: String,
    registers: u32,
    descriptor: Descriptor,
    entry: usize,
    dispatch: Dispatch,
}

impl Kernel for Program {
    fn name(&self) -> &str {
        &self.name
    }

    fn warp_size(&self) -> usize {
        self.descriptor.warp_size as usize
    }

    fn entry(&self) -> u32 {
        self.entry as u32
    }

    fn functions(&self) -> Vec<(&str, u32)> {
        self.images[0].1.functions()
    }

    fn global(&self, name: &str) -> Option<u64> {
        let mut symbols = self.images[0].1.symbols.iter();
        let found = symbols.find(|symbol| symbol.name == name && !symbol.is_function);
        found.map(|symbol| symbol.address)
    }

    fn packet(&self) -> Option<u64> {
        Some(self.dispatch.packet)
    }

    fn start_warp(&self, place: &WarpPlace) -> Box<dyn Warp> {
        let registers = self.descriptor.initial_registers(&self.dispatch, place);
        Box::new(Interpreter::new(
            self.images.clone(),
            self.entry,
            registers,
            Stack::new(self.dispatch.stack_bytes),
            &self.descriptor,
        ))
    }

    fn locate(&self, pc: u32) -> Vec<Frame> {
        let (image, index) = instruction_at(&self.images, pc);
        image.locate(index).unwrap_or_default()
    }

    fn source_lines(&self, pcs: &[u32]) -> Vec<Vec<(String, u32)>> {
        let mut finders = HashMap::new();
        let lines = |&pc| {
            let (image, index) = instruction_at(&self.images, pc);
            let finder = finders.entry(image.base);
            let frames = finder.or_insert_with(|| image.frame_finder())(index).into_iter();
            frames.filter_map(|frame| frame.source).collect()
        };
        pcs.iter().map(lines).collect()
    }

    fn resources(&self) -> Resources {
        Resources {
            registers: self.registers,
            shared_bytes: self.dispatch.shared_bytes,
            stack_bytes: self.descriptor.stack_bytes,
        }
    }

    fn stack_variable(&self, call: Activation, offset: u32) -> Option<Variable> {
        let (image, index) = instruction_at(&self.images, call.pc);
        let address = image.code.instructions.get(index)?.address;
        dwarf::stack_variable(&image.elf, address, offset.into(), |register| {
            // A kernel's own frame starts the stack.
            match register.map(|number| number.wrapping_sub(DWARF_SGPR0)) {
                None => Some(0),
                Some(STACK_POINTER) => Some(call.stack_pointer.into()),
                Some(FRAME_POINTER) => Some(call.frame_pointer.into()),
                Some(_) => None,
            }
        })
    }
}
