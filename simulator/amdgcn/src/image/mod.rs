//! A code object in device memory, and launches of its kernels.

mod descriptor;
mod disassemble;
mod distinct;
mod length;

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::elf::{self, Relocation};
use lanework_machine::{
    Activation, Atomicity, Frame, Kernel, Launch, Layout, Memory, Scope, Variable, Warp, WarpPlace,
    dwarf,
};
use object::elf::EM_AMDGPU;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, SymbolKind};

pub use descriptor::Descriptor;
pub(crate) use descriptor::SWIZZLED;
pub use disassemble::disassemble;
pub use distinct::disassemble_distinct;

use crate::Gpu;
use crate::decode::Code;
use crate::execute::Interpreter;
use crate::ordering::{self, Clues};
use crate::registers::{FRAME_POINTER, STACK_POINTER};
use crate::stack::Stack;

/// The most shared memory that a team can have.
pub const MAX_SHARED_BYTES: u32 = 64 << 10;
/// The most stack that a warp can have, which its lanes divide.
const MAX_WARP_STACK_BYTES: u32 = 8 << 20;

pub struct Image {
    pub(crate) gpu: Gpu,
    /// The device address of the code object's address 0.
    pub(crate) base: u64,
    pub(crate) code: Code,
    /// For each instruction, the scope in which the code around it shows it to be an atomic load.
    atomic_loads: Vec<Option<Scope>>,
    /// How atomic the source has each instruction, or why that is not known. Only a race asks.
    atomicities: OnceLock<Result<Vec<Atomicity>, String>>,
    symbols: Vec<Symbol>,
    /// Only a debugger needs these.
    functions: OnceLock<Vec<(String, u32)>>,
    elf: Vec<u8>,
}

/// A variable, a function or a kernel's descriptor.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    /// In device memory.
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub is_exported: bool,
    pub descriptor: Option<Descriptor>,
}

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

impl Image {
    pub fn load(memory: &mut Memory, elf: &[u8], gpu: Gpu) -> Result<Arc<Self>> {
        let listing = disassemble_distinct(elf, gpu)?.map_or_else(|| disassemble(elf), Ok)?;
        Self::with_listing(memory, elf, &listing, gpu)
    }

    /// Loads a code object whose listing is at hand.
    pub fn with_listing(
        memory: &mut Memory,
        elf: &[u8],
        listing: &str,
        gpu: Gpu,
    ) -> Result<Arc<Self>> {
        let mut symbols = symbols(&parse(elf, gpu)?, gpu)?;
        let code = Code::parse(listing, gpu)?;
        let base = elf::load(memory, elf, |flags| match flags {
            RelocationFlags::Elf { r_type } if r_type.0 == R_AMDGPU_RELATIVE64 => {
                Some(Relocation::Relative)
            }
            RelocationFlags::Elf { r_type } if r_type.0 == R_AMDGPU_ABS64 => {
                Some(Relocation::Absolute)
            }
            _ => None,
        })?;
        for symbol in &mut symbols {
            symbol.address = symbol.address.wrapping_add(base);
        }
        let atomic_loads = ordering::atomic_loads(&code);
        Ok(Arc::new(Self {
            gpu,
            base,
            code,
            atomic_loads,
            atomicities: OnceLock::new(),
            symbols,
            functions: OnceLock::new(),
            elf: elf.to_vec(),
        }))
    }

    /// The allocation that holds the image.
    pub fn base(&self) -> u64 {
        self.base
    }

    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The name and the first instruction of every function and kernel.
    pub fn functions(&self) -> Vec<(&str, u32)> {
        let functions = self.functions.get_or_init(|| {
            let symbols = self.symbols.iter().filter(|symbol| symbol.is_function);
            let place =
                |symbol: &Symbol| (symbol.name.clone(), symbol.address.wrapping_sub(self.base));
            // The clones that the optimiser makes are private, and so have no symbol.
            let all = symbols.map(place).chain(dwarf::functions(&self.elf));
            all.filter_map(|(name, address)| Some((name, self.code.index_of(address)? as u32)))
                .collect()
        });
        functions.iter().map(|(name, pc)| (&**name, *pc)).collect()
    }

    /// Returns the name and the descriptor of the kernel whose descriptor is at `address`.
    pub fn kernel(&self, address: u64) -> Option<(&str, Descriptor)> {
        let mut found = self
            .symbols
            .iter()
            .filter(|symbol| symbol.address == address);
        found.find_map(|symbol| Some((symbol.name.strip_suffix(".kd")?, symbol.descriptor?)))
    }

    pub fn launch(self: &Arc<Self>, dispatch: Dispatch) -> Result<Launch> {
        let (name, descriptor) = self
            .kernel(dispatch.kernel)
            .context("the image has no such kernel")?;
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
        let kernel = Arc::new(Program {
            image: self.clone(),
            name: name.into(),
            descriptor,
            entry,
            dispatch,
        });
        Ok(Launch {
            kernel,
            grid,
            team_shape,
            shared: Layout::of_size(shared_bytes.into()),
            stack_bytes,
        })
    }

    #[inline]
    pub(crate) fn clues(&self, index: usize) -> Clues {
        let source = self.atomicities.get().and_then(|known| known.as_ref().ok());
        Clues {
            atomic_load: self.atomic_loads[index],
            source: source.map(|all| all[index]),
        }
    }

    fn ask_compiler(&self) -> Result<Vec<Atomicity>> {
        let file = parse(&self.elf, self.gpu)?;
        let section = file.section_by_name(".llvmbc").context(
            "the image has no bitcode to tell by: link with -Xoffload-linker-amdgcn-amd-amdhsa \
             --plugin-opt=-lto-embed-bitcode=optimized",
        )?;
        ordering::bitcode::atomicities(section.data()?, &self.code, self.gpu)
    }

    pub(crate) fn locate(&self, index: usize) -> Option<Vec<Frame>> {
        let instruction = self.code.instructions.get(index)?;
        let mut frames = dwarf::source_frames(&self.elf, instruction.address);
        // The compiler gives no line to code that it made up, such as a spill.
        for earlier in self.code.instructions[..index]
            .iter()
            .rev()
            .take(LINE_REACH)
        {
            let Some(frame) = frames.first_mut().filter(|frame| frame.source.is_none()) else {
                break;
            };
            let neighbour = dwarf::source_frames(&self.elf, earlier.address)
                .into_iter()
                .next();
            frame.source = neighbour
                .filter(|other| other.function == frame.function)
                .and_then(|other| other.source);
        }
        if frames.is_empty() {
            frames.push(Frame::default());
        }
        frames[0].instruction = Some(instruction.text.to_string());
        let address = self.base.wrapping_add(instruction.address);
        let holds = |symbol: &&Symbol| {
            symbol.is_function && address.wrapping_sub(symbol.address) < symbol.size
        };
        let outermost = &mut frames.last_mut()?.function;
        *outermost = outermost
            .take()
            .or_else(|| Some(self.symbols.iter().find(holds)?.name.clone()));
        Some(frames)
    }
}

/// How many instructions back a report looks for a source line.
const LINE_REACH: usize = 64;

/// The number that debug information gives to `s0`.
const DWARF_SGPR0: u16 = 32;

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

type File<'a> = ElfFile64<'a, LittleEndian>;

fn parse(elf: &[u8], gpu: Gpu) -> Result<File<'_>> {
    let file = File::parse(elf).context("the image is not a valid ELF file")?;
    let header = file.elf_header();
    ensure!(
        header.e_machine(LittleEndian) == EM_AMDGPU,
        "the image is not for an AMD GPU"
    );
    let machine = header.e_flags(LittleEndian).0 & 0xff;
    match Gpu::ALL
        .into_iter()
        .find(|known| known.machine() == machine)
    {
        Some(found) if found == gpu => Ok(file),
        Some(found) => bail!("the image is for {found}, and the simulated GPU is {gpu}"),
        None => bail!("the image is for a GPU other than {gpu}"),
    }
}

/// Lists the exported symbols, then the others. Their addresses are those in the file.
fn symbols(file: &File, gpu: Gpu) -> Result<Vec<Symbol>> {
    let all = file
        .dynamic_symbols()
        .chain(file.symbols().filter(ObjectSymbol::is_local));
    let placed = all.filter(|symbol| matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Text));
    let mut symbols = Vec::new();
    for symbol in placed {
        let Some(section) = symbol.section_index() else {
            continue;
        };
        let (name, address, size) = (symbol.name()?, symbol.address(), symbol.size());
        let descriptor = name.ends_with(".kd").then(|| {
            let bytes = file.section_by_index(section)?.data_range(address, size)?;
            Descriptor::parse(bytes.context("it lies outside its section")?, gpu)
        });
        let descriptor = descriptor
            .transpose()
            .with_context(|| format!("cannot use the kernel descriptor {name}"))?;
        let is_function = symbol.kind() == SymbolKind::Text;
        symbols.push(Symbol {
            name: name.into(),
            address,
            size,
            is_function,
            is_exported: !symbol.is_local(),
            descriptor,
        });
    }
    Ok(symbols)
}

/// A kernel with the arguments of one launch.
struct Program {
    image: Arc<Image>,
    name: String,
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
        self.image.functions()
    }

    fn global(&self, name: &str) -> Option<u64> {
        let mut symbols = self.image.symbols.iter();
        let found = symbols.find(|symbol| symbol.name == name && !symbol.is_function);
        found.map(|symbol| symbol.address)
    }

    fn packet(&self) -> Option<u64> {
        Some(self.dispatch.packet)
    }

    fn start_warp(&self, place: &WarpPlace) -> Box<dyn Warp> {
        let registers = self.descriptor.initial_registers(&self.dispatch, place);
        Box::new(Interpreter::new(
            self.image.clone(),
            self.entry,
            registers,
            Stack::new(self.dispatch.stack_bytes),
            &self.descriptor,
        ))
    }

    fn locate(&self, pc: u32) -> Vec<Frame> {
        self.image.locate(pc as usize).unwrap_or_default()
    }

    fn atomicity_in_source(&self, pc: u32) -> Result<Atomicity, &str> {
        let ask = || {
            self.image
                .ask_compiler()
                .map_err(|error| format!("{error:#}"))
        };
        let all = self.image.atomicities.get_or_init(ask).as_ref();
        Ok(all.map_err(String::as_str)?[pc as usize])
    }

    fn stack_variable(&self, call: Activation, offset: u32) -> Option<Variable> {
        let address = self.image.code.instructions.get(call.pc as usize)?.address;
        dwarf::stack_variable(&self.image.elf, address, offset.into(), |register| {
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
