//! The two rustc targets, and the GPUs that each serves.
//!
//! Each `<triple>.json` beside this crate names a processor only because rustc demands one. The
//! build strips it, so one bitcode file serves all of a vendor's GPUs.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Error, bail};

/// A family of GPUs with its own build of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Nvptx,
    Amdgcn,
}

impl Target {
    pub const ALL: [Self; 2] = [Self::Nvptx, Self::Amdgcn];

    pub fn triple(self) -> &'static str {
        match self {
            Self::Nvptx => "nvptx64-nvidia-cuda",
            Self::Amdgcn => "amdgcn-amd-amdhsa",
        }
    }

    /// Returns the target's description for rustc.
    pub fn spec(self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{}.json", self.triple()))
    }

    /// Returns the GPUs that the target serves, as clang names them.
    pub fn gpus(self) -> &'static [&'static str] {
        match self {
            // Earlier ones lack independently scheduled lanes and scoped fences.
            Self::Nvptx => &[
                "sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_90a",
                "sm_100", "sm_103", "sm_120", "sm_121",
            ],
            Self::Amdgcn => &[
                "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1031",
                "gfx1032", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151",
                "gfx1200", "gfx1201",
            ],
        }
    }
}

/// A GPU architecture that the runtime serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arch {
    pub name: &'static str,
    pub target: Target,
}

impl Arch {
    pub const SM_90: Self = Self {
        name: "sm_90",
        target: Target::Nvptx,
    };
    pub const GFX90A: Self = Self {
        name: "gfx90a",
        target: Target::Amdgcn,
    };
    pub const GFX1100: Self = Self {
        name: "gfx1100",
        target: Target::Amdgcn,
    };

    /// One for each vendor and warp size. The tests run on the simulator for all of these.
    pub const SIMULATED: [Self; 3] = [Self::SM_90, Self::GFX90A, Self::GFX1100];

    pub fn all() -> impl Iterator<Item = Self> {
        Target::ALL
            .into_iter()
            .flat_map(|target| target.gpus().iter().map(move |&name| Self { name, target }))
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if let Some(arch) = Self::all().find(|arch| arch.name == name) {
            return Ok(arch);
        }
        let [nvidia, amd] = Target::ALL.map(|target| target.gpus().join(" "));
        bail!("unknown architecture `{name}`; use one of\n  NVIDIA: {nvidia}\n  AMD: {amd}")
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
