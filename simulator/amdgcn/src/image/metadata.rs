//! The compiler's notes on each kernel of a code object.

use anyhow::{Context, Result};
use object::LittleEndian;
use object::read::elf::ProgramHeader;
use serde::Deserialize;

use super::File;

const OWNER: &[u8] = b"AMDGPU";

#[derive(Deserialize)]
pub struct Metadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// The code is right only for teams of up to this size.
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_threads: u32,
    #[serde(rename = ".vgpr_count")]
    pub registers: u32,
}

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Metadata>,
}

pub fn read(file: &File) -> Result<Vec<Metadata>> {
    let mut kernels = Vec::new();
    for segment in file.elf_program_headers() {
        for note in segment
            .notes(LittleEndian, file.data())?
            .into_iter()
            .flatten()
        {
            let note = note?;
            if note.name() == OWNER {
                let document: Document = rmp_serde::from_slice(note.desc())
                    .context("the kernels' metadata is damaged")?;
                kernels.extend(document.kernels);
            }
        }
    }
    Ok(kernels)
}
