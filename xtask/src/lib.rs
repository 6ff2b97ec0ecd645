//! What `cargo xtask` does, as a library that the tests use too.

pub mod bench;
pub mod bitcode;
pub mod commands;
mod compile;
mod device;
mod files;
mod fortran;
mod interop;
mod kit;
mod plugin;
pub mod process;
pub mod suite;
pub mod tools;

use std::path::{Path, PathBuf};

pub use device::Device;
pub use kit::Kit;
pub use target_specs::{Arch, Target};

/// Writes one of our own messages. Standard output belongs to the user's program.
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => { eprintln!("lanework: {}", format_args!($($format)*)) };
}

/// Returns the top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is inside the checkout")
}

/// Returns the folder for everything that is built or downloaded.
pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}
