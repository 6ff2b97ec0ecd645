//! A code object in device memory.

mod descriptor;
mod disassemble;
mod distinct;
mod launch;
mod length;
mod metadata;
mod shared;

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::elf::{self, Relocation};
use lanework_machine::{Frame, Memory, Variable, dwarf};
use object::elf::EM_AMDGPU;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, SymbolKind};

pub use descriptor::Descriptor;
pub(crate) use descriptor::SWIZZLED;
pub use disassemble::disassemble;
pub use distinct::disassemble_distinct;
pub use launch::Dispatch;
pub(crate) use launch::{Images, instruction_at};
use metadata::Metadata;

use crate::Gpu;
use crate::decode::Code;
use crate::ordering::{Clues, loads, marks};

/// The most shared memory that a team can have.
pub const MAX_SHARED_BYTES: u32 = 64 << 10;

pub struct Image {
    pub(crate) gpu: Gpu,
    /// The device address of the code object's address 0.
    pub(crate) base: u64,
    pub(crate) code: Code,
    /// For each instruction.
    pub(crate) clues: Vec<Clues>,
    metadata: Vec<Metadata>,
    shared: Vec<(u64, Variable)>,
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
        let file = parse(elf, gpu)?;
        let (mut symbols, metadata) = (symbols(&file, gpu)?, metadata::read(&file)?);
        let (code, shared) = (Code::parse(listing, gpu)?, shared::variables(&file)?);
        let clues = match file.section_by_name(marks::SECTION) {
            Some(section) => marks::read(section.data()?, section.address(), &code)
                .with_context(|| format!("the section {} is damaged", marks::SECTION))?,
            None => loads::guess(&code),
        };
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
        Ok(Arc::new(Self {
            gpu,
            base,
            code,
            clues,
            metadata,
            shared,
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

    /// Returns a function that gives the source frames of the instruction at an index.
    fn frame_finder(&self) -> impl Fn(usize) -> Vec<Frame> {
        let find = dwarf::source_frames(&self.elf);
        move |index| {
            let mut frames = find(self.code.instructions[index].address);
            // The compiler gives no line to code that it made up, such as a spill.
            let earlier = self.code.instructions[..index].iter().rev();
            for earlier in earlier.take(LINE_REACH) {
                let Some(frame) = frames.first_mut().filter(|frame| frame.source.is_none()) else {
                    break;
                };
                frame.source = (find(earlier.address).into_iter().next())
                    .filter(|other| other.function == frame.function)
                    .and_then(|other| other.source);
            }
            frames
        }
    }

    pub(crate) fn locate(&self, index: usize) -> Option<Vec<Frame>> {
        let instruction = self.code.instructions.get(index)?;
        let mut frames = self.frame_finder()(index);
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
