//! A kit: the folder that holds everything a program is built and simulated with.

use std::path::PathBuf;
use std::process::Command;

use crate::{Arch, Llvm, Target};

#[derive(Clone)]
pub struct Installation {
    pub dir: PathBuf,
    pub llvm: Llvm,
    /// Whether programs are built with the checked runtime.
    pub is_checked: bool,
}

impl Installation {
    /// Places in the folder.
    pub const PLUGIN: &str = "lib/liblanework-plugin.so";
    pub const SIMULATOR: &str = "bin/lanework-sim";
    pub const PTXAS: &str = "vendor/cuda/libexec/ptxas";
    pub const EXAMPLE: &str = "share/lanework/dot.c";

    pub fn config(&self) -> PathBuf {
        self.dir.join(if self.is_checked {
            "checked.cfg"
        } else {
            "clang.cfg"
        })
    }

    pub fn flang_config(&self) -> PathBuf {
        self.dir.join(if self.is_checked {
            "flang-checked.cfg"
        } else {
            "flang.cfg"
        })
    }

    pub fn simulator(&self) -> PathBuf {
        self.dir.join(Self::SIMULATOR)
    }

    pub fn ptxas(&self) -> PathBuf {
        self.dir.join(Self::PTXAS)
    }

    /// Returns the simulator's command, still without a program, for one of the schedules that
    /// tests try. Every other one lets NVIDIA's lanes drift apart.
    pub fn schedule(&self, arch: Arch, seed: u64) -> Command {
        let mut command = Command::new(self.simulator());
        command.args(["--arch", arch.name, "--seed", &seed.to_string()]);
        command.args((seed % 2 == 1 && arch.target == Target::Nvptx).then_some("--split-warps"));
        command
    }
}
