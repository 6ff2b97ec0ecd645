//! What the `lanework` command does. `cargo xtask` calls the same code on the checkout's kit.

pub mod commands;
mod compile;
mod device;
mod installation;
pub mod llvm;
pub mod process;
mod supply;

pub use compile::{is_fortran, is_source};
pub use device::Device;
pub use installation::Installation;
pub use llvm::Llvm;
pub use supply::{Installed, Part, StandIn, Supply};
pub use target_specs::{Arch, Target};

/// Writes one of our own messages. Standard output belongs to the user's program.
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => { eprintln!("lanework: {}", format_args!($($format)*)) };
}
