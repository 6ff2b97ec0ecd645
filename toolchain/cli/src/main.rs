//! `lanework`: builds, runs, tests and profiles programs with the installation that it is in.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use lanework_cli::commands::{doctor, profile, run, test};
use lanework_cli::{Installed, say};

#[derive(Parser)]
#[command(name = "lanework", version, about)]
enum Command {
    /// Compile an OpenMP program and run it, on the GPU if there is one, else on the simulator
    Run(run::Options),
    /// Run folders of programs, each of which passes by exiting with 0
    Test {
        /// Folders or files of programs
        #[arg(value_name = "DIR", required = true)]
        folders: Vec<PathBuf>,
        /// Run only the programs whose path holds this text
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
        #[command(flatten)]
        seeds: test::Seeds,
        #[command(flatten)]
        options: test::Options,
    },
    /// Count what each kernel does on the simulator, and say what is most worth changing
    Profile(profile::Options),
    /// Say which tools and GPUs this machine has, and how to get those that it lacks
    Doctor,
    /// Print a script that has a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

fn dispatch(command: Command) -> Result<ExitCode> {
    let supply = Installed::here()?;
    match command {
        Command::Run(options) => return run::run(&options, &supply),
        Command::Test {
            folders,
            only,
            seeds,
            options,
        } => test::test(&folders, only.as_deref(), seeds, &options, &supply)?,
        Command::Profile(options) => profile::profile(&options, &supply)?,
        Command::Doctor => doctor::doctor(&supply)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "lanework", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    dispatch(Command::parse()).unwrap_or_else(|error| {
        say!("error: {error:#}");
        ExitCode::FAILURE
    })
}
