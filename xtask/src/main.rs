//! `cargo xtask`: builds, runs, tests and installs Lanework.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use lanework_cli::commands::{doctor, profile, run};
use xtask::Checkout;
use xtask::commands::{bench, build, bundle, dist, install, test};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Command {
    /// Build the runtime for both vendors, and the simulator
    Build,
    /// Compile an OpenMP program and run it, on the GPU if there is one, else on the simulator
    Run(run::Options),
    /// Count what each kernel does on the simulator, and say what is most worth changing
    Profile(profile::Options),
    /// Check formatting and lints, and run every test; or run folders of your own programs
    Test(test::Options),
    /// Compare the benchmark kernels with LLVM 19's runtime and with native code, on the simulator
    Bench(bench::Options),
    /// Install the runtime, the simulator, the `lanework` command and a configuration file for clang
    Install(install::Options),
    /// Pack an installation into an archive that can be unpacked anywhere, with a checksum
    Dist(dist::Options),
    /// Say which tools and GPUs this machine has, and how to get those that it lacks
    Doctor,
    /// Write a folder of prebuilt tests for a GPU machine that has only the vendor's driver
    Bundle(bundle::Options),
}

fn dispatch(command: Command) -> Result<ExitCode> {
    let checkout = Checkout::default();
    match command {
        Command::Run(options) => return run::run(&options, &checkout),
        Command::Profile(options) => profile::profile(&options, &checkout)?,
        Command::Build => build::build()?,
        Command::Test(options) => test::test(&options)?,
        Command::Bench(options) => bench::bench(&options)?,
        Command::Install(options) => install::install(&options)?,
        Command::Dist(options) => dist::dist(&options)?,
        Command::Doctor => doctor::doctor(&checkout)?,
        Command::Bundle(options) => bundle::bundle(&options)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    dispatch(Command::parse()).unwrap_or_else(|error| {
        xtask::say!("error: {error:#}");
        ExitCode::FAILURE
    })
}
