//! What the launcher tells the drivers.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::{Multiprocessor, Suppression};

/// A GPU that the simulator can stand in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arch {
    /// An NVIDIA GPU, by compute capability: 90 for sm_90.
    Sm(u32),
    Gfx90a,
    Gfx1100,
}

const CAPABILITIES: [u32; 15] = [
    70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121,
];

impl Arch {
    /// `warp_size` is the kernel's choice, where the GPU has two.
    pub fn multiprocessor(self, warp_size: u32) -> Multiprocessor {
        match self {
            Self::Sm(capability) => Multiprocessor::nvidia(capability),
            Self::Gfx90a => Multiprocessor::gfx90a(),
            Self::Gfx1100 => Multiprocessor::gfx1100(warp_size),
        }
    }
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let all = || {
            CAPABILITIES
                .map(Self::Sm)
                .into_iter()
                .chain([Self::Gfx90a, Self::Gfx1100])
        };
        all().find(|arch| arch.to_string() == name).ok_or_else(|| {
            let known: Vec<_> = all().map(|arch| arch.to_string()).collect();
            format!(
                "unknown architecture; the simulator has {}",
                known.join(", ")
            )
        })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sm(capability) => write!(f, "sm_{capability}"),
            Self::Gfx90a => f.write_str("gfx90a"),
            Self::Gfx1100 => f.write_str("gfx1100"),
        }
    }
}

pub const MAX_DEVICES: usize = 16;
const RESIDENT_TEAMS: u32 = 16;
const SPIN_LIMIT: u64 = 1_000_000;

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
pub struct Options {
    /// The GPU to simulate: sm_70 or later, gfx90a or gfx1100
    #[arg(long)]
    pub arch: Arch,
    /// How many such GPUs the program finds
    #[arg(long, value_name = "N", default_value_t = 1,
          value_parser = clap::value_parser!(u32).range(1..=MAX_DEVICES as i64))]
    pub devices: u32,
    /// Let kernels use all of the host's memory; implied if PROGRAM requires unified_shared_memory
    #[arg(long)]
    pub unified_memory: bool,
    /// Chooses the schedule, and the garbage in fresh memory
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Split NVIDIA warps at random, to expose code that trusts lockstep
    #[arg(long)]
    pub split_warps: bool,
    /// Write each launch's counters to FILE, as one line of JSON
    #[arg(long, value_name = "FILE")]
    pub counters: Option<PathBuf>,
    /// At exit, write each kernel's counts for each source line to FILE, as one line of JSON
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Go on after a data race or a use of uninitialised data, and fail at exit
    #[arg(long)]
    pub keep_going: bool,
    /// Say nothing of a known fault, as in race:sum.c:7 or uninitialised:solve; may be repeated
    #[arg(long, value_name = "KIND:PLACE")]
    pub suppress: Vec<Suppression>,
    /// Do not look for data races, uninitialised data or divergent barriers
    #[arg(long)]
    pub no_checks: bool,
    /// How many teams of a launch run at once
    #[arg(long, value_name = "N", default_value_t = RESIDENT_TEAMS,
          value_parser = clap::value_parser!(u32).range(1..=4096))]
    pub resident_teams: u32,
    /// How many polls of unchanging memory count as endless spinning
    #[arg(long, value_name = "N", default_value_t = SPIN_LIMIT,
          value_parser = clap::value_parser!(u64).range(1..))]
    pub spin_limit: u64,
    /// Whether the driver is the host's OMPT tool.
    #[arg(skip)]
    pub follows_tasks: bool,
}

impl Options {
    /// The environment variable that carries the options.
    pub const VARIABLE: &str = "LANEWORK_SIM_OPTIONS";

    /// The defaults for `arch`.
    pub fn new(arch: Arch) -> Self {
        Self {
            arch,
            devices: 1,
            unified_memory: false,
            seed: 0,
            split_warps: false,
            counters: None,
            profile: None,
            keep_going: false,
            suppress: Vec::new(),
            no_checks: false,
            resident_teams: RESIDENT_TEAMS,
            spin_limit: SPIN_LIMIT,
            follows_tasks: false,
        }
    }

    /// The last line of a report, with the options that decide the schedule.
    pub(crate) fn signature(&self) -> String {
        let Self { arch, seed, .. } = self;
        let split = if self.split_warps {
            " --split-warps"
        } else {
            ""
        };
        let devices = match self.devices {
            1 => String::new(),
            devices => format!(" --devices {devices}"),
        };
        format!("\n  found with --arch {arch}{devices} --seed {seed}{split}")
    }

    /// The value to give [`Self::VARIABLE`].
    pub fn encode(&self) -> anyhow::Result<String> {
        serde_json::to_string(self).context("cannot pass the options to the driver")
    }

    pub fn from_environment() -> anyhow::Result<Self> {
        let text = std::env::var(Self::VARIABLE)
            .context("this driver is a simulator; start the program with lanework-sim")?;
        serde_json::from_str(&text).with_context(|| format!("{} is damaged", Self::VARIABLE))
    }
}
