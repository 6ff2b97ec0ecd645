//! Facts that stay the same for a whole launch.
//!
//! A bare kernel or a constructor never calls `init`, and finds in these statics whatever an
//! earlier block left. So each has a type for which any bits are a value, and there the functions
//! give an answer that means nothing. Code that serves such kernels asks `started::is_known` first.

use core::mem::MaybeUninit;

use crate::abi::{Configuration, DeviceEnvironment, ExecMode, LaunchEnvironment};
use crate::arch::{self, Gpu, Hardware, shared};

/// Who runs the code outside parallel regions.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Mode {
    /// One main thread, while the workers wait.
    Generic,
    /// Every thread, on private data. The code is the compiler's, for a combined construct.
    Spmd,
    /// Every thread, on shared data. The code is the user's, with OpenMPOpt's guards on its writes.
    Converted,
}

impl Mode {
    pub fn of(configuration: &Configuration) -> Self {
        if !configuration.exec_mode.contains(ExecMode::SPMD) {
            Self::Generic
        } else if configuration.exec_mode.contains(ExecMode::GENERIC) {
            Self::Converted
        } else {
            Self::Spmd
        }
    }

    /// Undoes `as u8`, and gives some mode for any other byte.
    fn from_byte(byte: u8) -> Self {
        match byte {
            0 => Self::Generic,
            1 => Self::Spmd,
            _ => Self::Converted,
        }
    }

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
            // OpenMPOpt builds this bound into its own worker loops.
            Self::Generic => Hardware::block_size().saturating_sub(arch::threads_per_warp()),
            Self::Spmd | Self::Converted => Hardware::block_size(),
        }
    }
}

shared! {
    static MODE: u8;
    static MAY_NEST: u8;
    static MOST_THREADS: u32;
    static REDUCES_ACROSS_TEAMS: u8;
    static LAUNCH: *mut LaunchEnvironment;
}

/// # Safety
/// The initial thread calls this first, and other threads read nothing before a barrier.
pub unsafe fn init(configuration: &Configuration, launch: *mut LaunchEnvironment) {
    // SAFETY: the caller's promise.
    unsafe {
        MODE.set(Mode::of(configuration) as u8);
        MAY_NEST.set(configuration.may_nest().into());
        MOST_THREADS.set(configuration.most_threads());
        REDUCES_ACROSS_TEAMS.set((configuration.reduction_data_size != 0).into());
        LAUNCH.set(launch);
    }
}

pub fn mode() -> Mode {
    // SAFETY: only `init` writes it, before a barrier, and any bits are a value.
    Mode::from_byte(unsafe { MODE.get() })
}

/// Returns false if OpenMPOpt has shown that no region is inside another.
pub fn may_nest() -> bool {
    // SAFETY: only `init` writes it, before a barrier, and any bits are a value.
    unsafe { MAY_NEST.get() != 0 }
}

/// Returns a bound on the block's size that is known when the kernel is compiled.
pub fn most_threads() -> u32 {
    // SAFETY: only `init` writes it, before a barrier, and any bits are a value.
    unsafe { MOST_THREADS.get() }
}

pub fn reduces_across_teams() -> bool {
    // SAFETY: only `init` writes it, before a barrier, and any bits are a value.
    unsafe { REDUCES_ACROSS_TEAMS.get() != 0 }
}

/// Returns true if the kernel is one parallel region, entered once or once for each chunk of a
/// `distribute` loop, with no region inside it.
pub fn is_flat_spmd() -> bool {
    mode() == Mode::Spmd && !may_nest()
}

/// Returns the launch's environment, which is valid only in a kernel with a teams reduction.
pub fn environment() -> *mut LaunchEnvironment {
    // SAFETY: only `init` writes it, before a barrier, and any bits are a value.
    unsafe { LAUNCH.get() }
}

/// The host finds this by name and fills it in. The build moves it to constant memory.
#[unsafe(no_mangle)]
#[unsafe(link_section = "lanework.constant")]
static mut __omp_rtl_device_environment: MaybeUninit<DeviceEnvironment> = MaybeUninit::zeroed();

pub fn device() -> DeviceEnvironment {
    // SAFETY: the host wrote it before the first launch.
    unsafe {
        (&raw const __omp_rtl_device_environment)
            .read()
            .assume_init()
    }
}
