//! Facts that stay the same for a whole launch.

use crate::abi::facts::Facts;
use crate::abi::{LaunchEnvironment, TeamRecords};
pub use crate::arch::host::device;
use crate::arch::{self, Gpu, Hardware, atomic, facts, shared};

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
    static TEAM: u32;
}

/// Returns true if teams are numbered as they start, and not by their blocks.
#[inline(always)]
fn draws_team_numbers() -> bool {
    reduces_across_teams() && Hardware::blocks() > TeamRecords::USUAL_COUNT
}

/// Where a reduction has fewer records than teams, each team waits for those with lower numbers.
/// A GPU may start blocks in any order, and a block that waits could keep such a one from starting.
///
/// # Safety
/// The whole block makes the call, at the kernel's start.
#[inline(always)]
pub unsafe fn number_team(launch: *mut LaunchEnvironment) {
    if draws_team_numbers() {
        // SAFETY: the launch has an environment, and the barrier follows the one write.
        unsafe {
            if Hardware::grid().thread[0] == 0 {
                TEAM.set(atomic::device::add(&raw mut (*launch).teams_started, 1));
            }
            Hardware::sync_block_aligned();
        }
    }
}

/// Returns the number of the caller's team.
#[inline(always)]
pub fn team() -> u32 {
    match draws_team_numbers() {
        // SAFETY: `number_team` has set it, and nothing writes it again.
        true => unsafe { TEAM.get() },
        false => Hardware::block(),
    }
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
