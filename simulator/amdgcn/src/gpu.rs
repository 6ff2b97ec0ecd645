//! The GPUs whose machine code can be executed.

use std::fmt;

use anyhow::{Error, bail};
use lanework_machine::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gpu {
    Gfx90a,
    Gfx1100,
}

impl Gpu {
    pub const ALL: [Self; 2] = [Self::Gfx90a, Self::Gfx1100];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx90a => "gfx90a",
            Self::Gfx1100 => "gfx1100",
        }
    }

    /// The warp size that compilers choose unless they are told otherwise.
    pub fn warp_size(self) -> u32 {
        match self {
            Self::Gfx90a => 64,
            Self::Gfx1100 => 32,
        }
    }

    /// The `EF_AMDGPU_MACH` field of a code object's flags.
    pub(crate) fn machine(self) -> u32 {
        match self {
            Self::Gfx90a => 0x3f,
            Self::Gfx1100 => 0x41,
        }
    }
}

impl TryFrom<Arch> for Gpu {
    type Error = Error;

    fn try_from(arch: Arch) -> Result<Self, Error> {
        match arch {
            Arch::Gfx90a => Ok(Self::Gfx90a),
            Arch::Gfx1100 => Ok(Self::Gfx1100),
            Arch::Sm(_) => bail!("{arch} is not an AMD GPU"),
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
