//! Facts that stay the same for a whole launch.

use crate::abi::LaunchEnvironment;
use crate::abi::facts::Facts;
pub use crate::arch::host::device;
use crate::arch::{self, Gpu, Hardware, facts, shared};

/// Who runs the code outside parallel regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// One main thread, while the workers wait.
    Generic,
    /// Every thread, on private data. The code is the compiler's, for a combined construct.
    Spmd,
    /// Thread 0. The plugin has the others follow it from region to region.
    Converted,
}

impl Mode {
    /// Returns the thread that stands for the block outside parallel regions.
    ///
    /// A main thread has the last warp to itself, so that it can pass barriers on its own.
    pub fn initial_thread(self) -> u32 {
        match self {
            Self::Generic => (Hardware::block_size() - 1) & !(arch::threads_per_warp() - 1),
            Self::Spmd | Self::Converted => 0,
        }
    }

    /// Returns how many threads can join a team. They are the block's first ones.
    pub fn pool(self) -> u32 {
        match self {
            Self::Generic => Hardware::block_size().saturating_sub(arch::threads_per_warp()),
            Self::Spmd | Self::Converted => Hardware::block_size(),
        }
    }
}

shared! {
    static LAUNCH: *mut LaunchEnvironment;
}

/// # Safety
/// The initial thread calls this at the kernel's start.
pub unsafe fn init(launch: *mut LaunchEnvironment) {
    if reduces_across_teams() {
        // SAFETY: no other thread touches it.
        unsafe { LAUNCH.set(launch) }
    }
}

#[inline(always)]
pub fn mode() -> Mode {
    match facts::all() {
        facts if facts.contains(Facts::GENERIC) => Mode::Generic,
        facts if facts.contains(Facts::CONVERTED) => Mode::Converted,
        _ => Mode::Spmd,
    }
}

/// Returns a bound on the block's size that is known when the kernel is compiled.
pub fn most_threads() -> u32 {
    facts::all().most_threads()
}

pub fn reduces_across_teams() -> bool {
    facts::has(Facts::REDUCES_ACROSS_TEAMS)
}

/// Returns the launch's environment.
///
/// # Safety
/// The kernel has a teams reduction. The caller is the initial thread, or has passed a barrier
/// with it.
pub unsafe fn environment() -> *mut LaunchEnvironment {
    // SAFETY: `init` has set it, and nothing writes it again.
    unsafe { LAUNCH.get() }
}
