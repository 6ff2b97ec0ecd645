//! Where a program runs: on a GPU of this machine, or on the simulator. Never on the host.

use std::fmt;
use std::path::Path;
use std::process::Command;

use crate::process::Run;
use crate::{Arch, Installation, Llvm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Gpu(Arch),
    Simulator { arch: Arch, seed: Option<u64> },
}

impl Device {
    /// Returns a GPU of this machine that has `arch`, or any if there is none, unless `simulate`
    /// is set. Otherwise returns the simulator.
    pub fn choose(llvm: &Llvm, arch: Option<Arch>, simulate: bool) -> Self {
        let gpus = if simulate {
            Vec::new()
        } else {
            Self::gpus(llvm)
        };
        match gpus
            .into_iter()
            .find(|&gpu| arch.is_none_or(|wanted| wanted == gpu))
        {
            Some(gpu) => Self::Gpu(gpu),
            None => Self::Simulator {
                arch: arch.unwrap_or(Arch::SM_90),
                seed: None,
            },
        }
    }

    pub fn arch(self) -> Arch {
        match self {
            Self::Gpu(arch) | Self::Simulator { arch, .. } => arch,
        }
    }

    /// Returns the command that runs `program` here.
    pub fn command(self, kit: &Installation, program: &Path) -> Command {
        match self {
            Self::Gpu(_) => {
                let mut command = Command::new(program);
                command.env("OMP_TARGET_OFFLOAD", "MANDATORY");
                command
            }
            Self::Simulator { arch, seed } => {
                let mut command = Command::new(kit.simulator());
                command.args(["--arch", arch.name]);
                command
                    .args(seed.map(|seed| format!("--seed={seed}")))
                    .arg(program);
                command
            }
        }
    }

    /// Returns the architectures of this machine's GPUs, each once, if the runtime serves them.
    pub fn gpus(llvm: &Llvm) -> Vec<Arch> {
        // The tool fails where there is no driver.
        let listed = llvm.tool("offload-arch").read().unwrap_or_default();
        let mut found = Vec::new();
        for name in listed.lines().filter_map(|line| line.split(':').next()) {
            match name.parse() {
                Ok(arch) if found.contains(&arch) => {}
                Ok(arch) => found.push(arch),
                Err(_) => crate::say!("ignoring the {name} GPU, which Lanework does not support"),
            }
        }
        found
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpu(arch) => write!(f, "the {arch} GPU"),
            Self::Simulator { arch, .. } => write!(f, "the {arch} simulator"),
        }
    }
}
