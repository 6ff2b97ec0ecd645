//! The records that the compiler and the host library write for the runtime.

use core::ffi::{c_char, c_void};
use core::mem::offset_of;

use bitflags::bitflags;
use static_assertions::const_assert_eq;

/// A source location.
#[repr(C)]
pub struct Ident {
    reserved_1: i32,
    pub flags: i32,
    reserved_2: i32,
    pub length: i32,
    /// `";file;function;line;column;;"`
    pub source: *const c_char,
}

impl Ident {
    /// In `flags`: the barrier is the one that ends a worksharing construct.
    pub const IMPLICIT_BARRIER: i32 = 0x40;

    /// Returns the address of the `source`, or 0.
    ///
    /// # Safety
    /// `location` is null or the compiler's.
    pub unsafe fn text(location: *const Self) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { location.as_ref() }.map_or(0, |location| location.source.addr() as u64)
    }
}

const_assert_eq!(size_of::<Ident>(), 24);
const_assert_eq!(offset_of!(Ident, source), 16);

bitflags! {
    /// Who runs a kernel's code outside its parallel regions.
    #[derive(Clone, Copy, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct ExecMode: u8 {
        /// The code was written for one main thread. With `SPMD`, the plugin has converted it.
        const GENERIC = 1;
        /// Every thread runs it.
        const SPMD = 2;
        /// The grid has a thread for each iteration.
        const NO_LOOP = 4;
    }
}

/// What the compiler knows of a kernel.
#[repr(C)]
pub struct Configuration {
    pub use_generic_state_machine: u8,
    pub may_use_nested_parallelism: u8,
    pub exec_mode: ExecMode,
    pub min_threads: i32,
    pub max_threads: i32,
    pub min_teams: i32,
    pub max_teams: i32,
    pub reduction_data_size: i32,
    pub reduction_buffer_length: i32,
}

impl Configuration {
    /// Returns the most threads that the host launches a block with.
    pub fn most_threads(&self) -> u32 {
        match self.max_threads {
            limit @ 1.. => (limit as u32).min(super::MAX_THREADS as u32),
            _ => super::MAX_THREADS as u32,
        }
    }
}

const_assert_eq!(size_of::<Configuration>(), 28);
const_assert_eq!(offset_of!(Configuration, exec_mode), 2);
const_assert_eq!(offset_of!(Configuration, min_threads), 4);

/// The compiler's constant `<kernel>_kernel_environment`.
#[repr(C)]
pub struct KernelEnvironment {
    pub configuration: Configuration,
    pub ident: *const Ident,
    pub dynamic_environment: *mut c_void,
}

const_assert_eq!(size_of::<KernelEnvironment>(), 48);
const_assert_eq!(offset_of!(KernelEnvironment, ident), 32);

/// State of one launch. It exists only if the kernel has a teams reduction.
#[repr(C)]
pub struct LaunchEnvironment {
    /// Starts at zero.
    pub teams_done: u32,
    /// Starts at zero.
    pub teams_started: u32,
    /// The records of the teams reduction, not cleared.
    pub reduction_buffer: *mut c_void,
}

const_assert_eq!(size_of::<LaunchEnvironment>(), 16);
const_assert_eq!(offset_of!(LaunchEnvironment, reduction_buffer), 8);

/// What the host writes to `__omp_rtl_device_environment` when it loads an image.
#[repr(C)]
pub struct DeviceEnvironment {
    pub debug_kind: u32,
    pub num_devices: u32,
    pub device_num: u32,
    pub dynamic_memory_size: u32,
    /// Ticks of the steady clock in a second.
    pub clock_frequency: u64,
    pub indirect_call_table: u64,
    pub indirect_call_table_size: u64,
    pub hardware_parallelism: u64,
}

impl DeviceEnvironment {
    /// In `debug_kind`, which is `LIBOMPTARGET_DEVICE_RTL_DEBUG`.
    pub const TRACING: u32 = 2;
}

const_assert_eq!(size_of::<DeviceEnvironment>(), 48);
const_assert_eq!(offset_of!(DeviceEnvironment, device_num), 8);
const_assert_eq!(offset_of!(DeviceEnvironment, clock_frequency), 16);
