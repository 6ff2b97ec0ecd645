//! What LLVM 22's compilers and host library agree on with a device runtime.
//!
//! LLVM 23 reorders the environments and replaces the teams reduction. Only this module and
//! `entry` know the version.

pub mod allocator;
pub mod debug;
pub mod descriptor;
mod environment;
pub mod facts;
pub mod printf;
mod reduction;
mod region;
pub mod rpc;
mod schedule;
pub mod setup;
pub mod task;

pub use environment::{
    Configuration, DeviceEnvironment, ExecMode, Ident, KernelEnvironment, LaunchEnvironment,
};
pub use reduction::{
    BufferFn, CombineFn, FetchFn, FoldFn, MoveFn, Record, ReduceFlags, ReduceList, Scan, Shuffle,
    ShuffleFn, TeamArray, TeamRecords,
};
pub use region::{Argument, CopyFn, MAX_ARGUMENTS, Region, RegionFlags, WrapperFn};
pub use schedule::{Dimension, Kind, KnownSchedule, Schedule, Static, UNROLLED};

/// The most threads that a block can have.
pub const MAX_THREADS: usize = 1024;

/// The most warps that a block can have, at any width.
pub const MAX_WARPS: usize = MAX_THREADS / 32;
