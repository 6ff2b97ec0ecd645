//! Where a program runs: on a GPU of this machine, or on the simulator. Never on the host.

use std::fmt;
use std::path::Path;
use std::process::Command;

use crate::process::Run;
use crate::tools::Llvm;
use crate::{Arch, Kit, Target};

/// Bytes of stack for each thread. CUDA's own 1 KiB is too little for unoptimized code.
pub(crate) const STACK_SIZE: &str = "16384";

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

    /// Returns what a link for this device needs beyond the kit's flags.
    pub fn link_flags(self) -> &'static [&'static str] {
        match self {
            // The race check can then tell atomic loads and stores from plain ones. The image
            // grows to three times its size, so the kit does not always ask for this.
            Self::Simulator { arch, .. } if arch.target == Target::Amdgcn => &[
                "-Xoffload-linker-amdgcn-amd-amdhsa",
                "--plugin-opt=-lto-embed-bitcode=optimized",
            ],
            _ => &[],
        }
    }

    /// Returns the command that runs `program` here.
    pub fn command(self, kit: &Kit, program: &Path) -> Command {
        match self {
            Self::Gpu(_) => {
                let mut command = Command::new(program);
                command.env("OMP_TARGET_OFFLOAD", "MANDATORY");
                if std::env::var_os("LIBOMPTARGET_STACK_SIZE").is_none() {
                    command.env("LIBOMPTARGET_STACK_SIZE", STACK_SIZE);
                }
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

impl Kit {
    /// Returns the simulator's command, still without a program, for one of the schedules that
    /// tests try. Every other one lets NVIDIA's lanes drift apart.
    pub fn schedule(&self, arch: Arch, seed: u64) -> Command {
        let mut command = Command::new(self.simulator());
        command.args(["--arch", arch.name, "--seed", &seed.to_string()]);
        command.args((seed % 2 == 1 && arch.target == Target::Nvptx).then_some("--split-warps"));
        // Programs size their arrays of results for the largest team, and leave the rest unwritten.
        command.arg("--suppress=copy:*");
        command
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
