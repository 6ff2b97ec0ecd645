//! `cargo xtask test`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lanework_cli::commands::test as programs;

use crate::bitcode::{Variant, gpu_cargo};
use crate::process::{LONG, Run, cargo};
use crate::tools::python::checker;
use crate::{Checkout, Kit, Target, say};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

#[derive(clap::Args)]
pub struct Options {
    /// Run the self-checking programs in these folders or files, in place of Lanework's own tests
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Skip the lints, and run only the tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    seeds: programs::Seeds,
    /// Run every conformance program at every level on every architecture, and the other slow tests
    #[arg(long, conflicts_with = "folders")]
    full: bool,
    /// Build the programs of DIR with LLVM 19's compiler and runtime, and simulate with `--no-checks`
    #[arg(long, requires = "folders")]
    peer: bool,
    #[command(flatten, next_help_heading = "Options for DIR")]
    programs: programs::Options,
}

pub fn test(options: &Options) -> Result<()> {
    if !options.folders.is_empty() {
        let supply = Checkout {
            uses_peer: options.peer,
        };
        let (only, seeds) = (options.only.as_deref(), options.seeds);
        return programs::test(&options.folders, only, seeds, &options.programs, &supply);
    }
    Kit::complete()?;
    if options.only.is_none() {
        lint()?;
    }
    say!("running the tests");
    let mut test = cargo("test");
    test.args(["--workspace", "--no-fail-fast", "--"])
        .args(&options.only);
    if options.full {
        test.env("LANEWORK_FULL", "1");
        test.args(["--include-ignored", "--skip", "each_mutation"]);
    }
    let status = test
        .env("LANEWORK_SEEDS", options.seeds.seeds.to_string())
        .finish(LONG)?
        .status;
    ensure!(status.success(), "some tests failed");
    Ok(())
}

fn lint() -> Result<()> {
    say!("checking formatting and lints");
    cargo("fmt").args(["--all", "--check"]).show()?;
    checker("ruff")?.args(["format", "--check"]).show()?;
    checker("ruff")?.arg("check").show()?;
    checker("mypy")?.args(["--strict", "gdb"]).show()?;
    cargo("clippy")
        .args(["--workspace", "--all-targets"])
        .args(DENY_WARNINGS)
        .show()?;
    for target in Target::ALL {
        let shim = match target {
            Target::Nvptx => "nvptx-builtins",
            Target::Amdgcn => "amdgpu-intrinsics",
        };
        for variant in Variant::ALL {
            gpu_cargo("clippy", target, variant)?
                .args(["--package", shim])
                .args(DENY_WARNINGS)
                .show()?;
        }
    }
    Ok(())
}
