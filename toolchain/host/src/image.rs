//! Finding things in the ELF file of an image.

use core::ffi::CStr;
use core::slice;

use device_rtl::abi::setup::Record;
use libc::{Elf64_Ehdr, Elf64_Shdr, Elf64_Sym};

use crate::offload::DeviceImage;

pub const NVIDIA: u16 = 190;
pub const AMD: u16 = 224;

impl DeviceImage {
    pub fn length(&self) -> usize {
        self.end.addr() - self.start.addr()
    }

    pub fn header(&self) -> Option<Elf64_Ehdr> {
        // SAFETY: the image is long enough, and any bytes are a header.
        let read = || unsafe { self.start.cast::<Elf64_Ehdr>().read_unaligned() };
        let header = (self.length() >= size_of::<Elf64_Ehdr>()).then(read)?;
        matches!(header.e_ident, [0x7f, b'E', b'L', b'F', ..]).then_some(header)
    }

    /// Yields each place that has `bytes`.
    pub fn places(&self, bytes: &[u8]) -> impl Iterator<Item = *mut u8> {
        let (mut from, end) = (self.start, self.end);
        core::iter::from_fn(move || {
            let left = end.addr() - from.addr();
            // SAFETY: both ranges can be read.
            let found =
                unsafe { libc::memmem(from.cast(), left, bytes.as_ptr().cast(), bytes.len()) };
            let found = (!found.is_null()).then_some(found.cast::<u8>())?;
            from = found.wrapping_add(bytes.len());
            Some(found)
        })
    }

    /// Passes the name of each exported symbol, and the place of its bytes if it has any.
    ///
    /// # Safety
    /// The image is a sound ELF file with this header, at an aligned address.
    pub unsafe fn for_each_symbol(
        &self,
        header: &Elf64_Ehdr,
        mut visit: impl FnMut(&[u8], *mut u8),
    ) {
        // NVIDIA's files have only the table of all symbols.
        let kind: u32 = if header.e_machine == NVIDIA { 2 } else { 11 };
        let at = |offset: u64| self.start.wrapping_add(offset as usize);
        // SAFETY: the caller's promise.
        unsafe {
            let sections: &[Elf64_Shdr] =
                slice::from_raw_parts(at(header.e_shoff).cast(), header.e_shnum.into());
            for table in sections.iter().filter(|it| it.sh_type == kind) {
                let count = table.sh_size as usize / size_of::<Elf64_Sym>();
                for symbol in slice::from_raw_parts::<Elf64_Sym>(at(table.sh_offset).cast(), count)
                {
                    if let Some(names) = sections.get(table.sh_link as usize)
                        && let Some(home) = sections.get(usize::from(symbol.st_shndx))
                    {
                        let name =
                            CStr::from_ptr(at(names.sh_offset + u64::from(symbol.st_name)).cast());
                        visit(
                            name.to_bytes(),
                            at(home
                                .sh_offset
                                .wrapping_add(symbol.st_value)
                                .wrapping_sub(home.sh_addr)),
                        );
                    }
                }
            }
        }
    }

    /// Returns the place of a record's mark, if the image has the record.
    pub fn record<R: Record>(&self) -> Option<*mut u8> {
        self.places(&R::MARK).next()
    }
}
