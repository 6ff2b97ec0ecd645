//! The simulator's core: memory, teams, barriers, streams, the scheduler and the checks.
//!
//! An interpreter implements [`Kernel`] and [`Warp`], and reaches everything outside its own
//! registers through the [`Context`] of each step. A driver owns one [`Device`], queues
//! [`Command`]s on its streams, and advances it whenever the host waits or polls. Nothing runs at
//! any other time, so a seed fixes the schedule of a single-threaded host program.
//!
//! A [`Debugger`] can look at a launch at its breakpoints and after a report.
//!
//! This crate must not know any instruction set, nor anything of the OpenMP runtime.

mod barrier;
mod context;
mod counters;
mod debugger;
mod device;
pub mod dwarf;
pub mod elf;
mod findings;
mod kernel;
mod lanes;
mod launch;
mod machine;
mod memory;
mod options;
mod order;
mod origin;
mod profile;
mod progress;
mod report;
pub mod simd;
mod suppression;
mod team;
mod trace;
pub mod undefined;

pub use barrier::{Arrival, Votes};
pub use context::{Access, Context, Run, Space};
pub use counters::Counters;
pub use debugger::{Debugger, Hit, Stopped};
pub use device::{Device, FAILURE_STATUS, REPORT_STATUS, fail, stop};
pub use kernel::{Activation, Kernel, Launch, MAX_TEAM_THREADS, Position, Step, Warp, WarpPlace};
pub use lanes::Lanes;
pub use lanework_counts::{Multiprocessor, Resources};
pub use machine::{Command, Machine, Status, Stream};
pub use memory::{Layout, Memory, SHARED_WINDOW, Value, Variable, is_device, is_shared, is_stack};
pub use options::{Arch, MAX_DEVICES, Options};
pub use order::{Atomicity, Scope};
pub use origin::Origin;
pub use report::{Fault, Frame, Kind, Places, Report, demangle, thread_list};
pub use suppression::Suppression;
