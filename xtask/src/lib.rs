//! What `cargo xtask` does, as a library that the tests use too.

pub mod bench;
pub mod bitcode;
mod checkout;
pub mod commands;
mod files;
mod fortran;
mod front_end;
mod interop;
mod kit;
mod plugin;
pub mod process;
pub mod suite;
pub mod tools;

use std::path::{Path, PathBuf};

pub use checkout::Checkout;
pub use kit::Kit;
pub use lanework_cli::{Device, say};
pub use target_specs::{Arch, Target};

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
