//! Running cargo, and other programs.

use std::process::Command;

pub use lanework_cli::process::{LONG, Run, SHORT};

/// Returns a cargo command for the checkout.
pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(crate::root()).arg(subcommand);
    // `cargo run` describes this package to us. Build scripts that watch those variables would
    // run again whenever the caller changes.
    for (variable, _) in std::env::vars_os() {
        let name = variable.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&variable);
        }
    }
    command
}
