//! Finds the PTX in a cubin. `ptxas` embeds it when it is asked for line information.

use anyhow::{Context, Result, ensure};
use object::elf::{ELFMAG, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolIndex};

const PTX_SECTION: &str = ".nv_debug_ptx_txt";
const ATTRIBUTE_SECTION: &str = ".nv.info";
const MAX_IMAGE_BYTES: u64 = 1 << 30;

/// What the linker says of a kernel and all that it calls.
#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    StackBytes = 0x12,
    Registers = 0x2f,
}

pub(crate) struct Module {
    /// The section's name, by which the line tables know it.
    pub name: String,
    pub text: String,
}

pub struct Cubin {
    pub(crate) image: Vec<u8>,
    pub(crate) modules: Vec<Module>,
}

impl Cubin {
    pub fn parse(image: &[u8]) -> Result<Self> {
        let file = object::File::parse(image).context("the device image is not a valid cubin")?;
        let mut modules = Vec::new();
        for section in file.sections() {
            let name = section
                .name()
                .context("a section of the cubin has no name")?;
            if name.starts_with(PTX_SECTION) {
                let data = section.data().context("the cubin's PTX is cut short")?;
                let text = String::from_utf8_lossy(data).replace('\0', "\n");
                modules.push(Module {
                    name: name.into(),
                    text,
                });
            }
        }
        let has_code = file
            .sections()
            .any(|section| section.name().is_ok_and(|name| name.starts_with(".text.")));
        ensure!(
            !modules.is_empty() || !has_code,
            "the device image holds no PTX; build with Lanework's clang.cfg, or add -gline-tables-only"
        );
        Ok(Self {
            image: image.into(),
            modules,
        })
    }

    /// Each entry has a form, an attribute and two bytes. In one form those count the bytes that
    /// follow, which here are a symbol's index and the value.
    pub(crate) fn attribute(&self, kernel: &str, wanted: Attribute) -> Option<u32> {
        const SIZED: u8 = 4;
        let file = object::File::parse(&*self.image).ok()?;
        let mut rest = file.section_by_name(ATTRIBUTE_SECTION)?.data().ok()?;
        loop {
            let (&[form, attribute, low, high], after) = rest.split_first_chunk()?;
            let size = if form == SIZED {
                u16::from_le_bytes([low, high])
            } else {
                0
            };
            let (body, after) = after.split_at_checked(size.into())?;
            if let (&[symbol, value], true) = (body.as_chunks().0, attribute == wanted as u8) {
                let symbol = file.symbol_by_index(SymbolIndex(u32::from_le_bytes(symbol) as usize));
                if symbol.and_then(|symbol| symbol.name()) == Ok(kernel) {
                    return Some(u32::from_le_bytes(value));
                }
            }
            rest = after;
        }
    }

    /// Modules with no image around them, and so no source lines.
    pub fn from_ptx(texts: &[&str]) -> Self {
        let modules = texts.iter().map(|&text| Module {
            name: String::new(),
            text: text.into(),
        });
        Self {
            image: Vec::new(),
            modules: modules.collect(),
        }
    }
}

/// The length of a cubin, which the driver API passes without one.
/// `prefix(n)` gives the first `n` bytes, and is asked only for what the headers say exists.
pub fn image_length<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Result<usize> {
    type Header = FileHeader64<LittleEndian>;
    let bounded = |length: u64| {
        ensure!(
            length <= MAX_IMAGE_BYTES,
            "the cubin is damaged, or larger than {MAX_IMAGE_BYTES} bytes"
        );
        Ok(length as usize)
    };
    ensure!(
        prefix(ELFMAG.len()) == ELFMAG,
        "the device image is not a cubin"
    );
    let header =
        Header::parse(prefix(size_of::<Header>())).context("the cubin's header is damaged")?;
    let endian = LittleEndian;
    let sections =
        u64::from(header.e_shnum.get(endian)) * size_of::<SectionHeader64<LittleEndian>>() as u64;
    let segments = u64::from(header.e_phnum.get(endian)) * u64::from(header.e_phentsize(endian));
    let tables = header
        .e_shoff(endian)
        .saturating_add(sections)
        .max(header.e_phoff(endian).saturating_add(segments));
    let sections = header
        .section_headers(endian, prefix(bounded(tables)?))
        .context("the cubin's sections are damaged")?;
    // NVIDIA's own section types include some that take no room in the file.
    let stored = sections
        .iter()
        .filter(|section| section.sh_type(endian) == object::elf::SHT_PROGBITS);
    let ends = stored.map(|section| {
        section
            .sh_offset(endian)
            .saturating_add(section.sh_size(endian))
    });
    bounded(ends.fold(tables, u64::max))
}
