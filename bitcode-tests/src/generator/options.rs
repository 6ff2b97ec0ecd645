//! How a program is built, and for which GPU.

use xtask::{Arch, Target};

use super::choices::Chooser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub arch: Arch,
    /// The number after `-O`.
    pub level: u32,
    pub has_debug_info: bool,
    pub has_lto: bool,
}

impl Options {
    pub(super) fn choose(at: &Chooser) -> Self {
        let arch = at.weighted("arch", [2, 1, 1].into_iter().zip(Arch::SIMULATED));
        Self {
            arch,
            level: at.weighted("level", [(3, 0), (2, 1), (4, 2), (2, 3)]),
            has_debug_info: at.chance("debug", 35),
            // AMD code always uses LTO.
            has_lto: !(arch.target == Target::Nvptx && at.chance("no-lto", 25)),
        }
    }

    pub fn flags(&self) -> Vec<&'static str> {
        let mut flags = vec![["-O0", "-O1", "-O2", "-O3"][self.level as usize]];
        flags.extend(self.has_debug_info.then_some("-g"));
        flags.extend((!self.has_lto).then_some("-fno-offload-lto"));
        flags
    }
}
