//! Running other programs, always with a time limit.

use std::io::stderr;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control, Output};

/// The time that a download, a cargo build or the test suite may take.
pub const LONG: Duration = Duration::from_secs(60 * 60);

/// The time that a tool, or one test program, may take.
pub const SHORT: Duration = Duration::from_secs(3 * 60);

pub trait Run {
    /// Runs the command with its output as it was set up, and returns whatever became of it.
    fn finish(&mut self, limit: Duration) -> Result<Output>;

    /// Runs the command and returns whatever became of it, with all that it wrote.
    fn capture(&mut self) -> Result<Output>;

    /// Returns the standard output of a command that must succeed.
    fn read(&mut self) -> Result<String>;

    /// Runs a command that must succeed, showing its progress on standard error.
    fn show(&mut self) -> Result<()>;
}

fn name(command: &Command) -> String {
    format!("`{}`", command.get_program().display())
}

impl Run for Command {
    fn finish(&mut self, limit: Duration) -> Result<Output> {
        self.spawn()
            .with_context(|| format!("cannot start {}", name(self)))?
            .controlled_with_output()
            .time_limit(limit)
            .terminate_for_timeout()
            .wait()?
            .with_context(|| format!("{} did not finish in {limit:?}", name(self)))
    }

    fn capture(&mut self) -> Result<Output> {
        self.stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .finish(SHORT)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.capture()?;
        let [out, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
        ensure!(
            output.status.success(),
            "{} failed ({}):\n{out}{errors}",
            name(self),
            output.status
        );
        Ok(out.into_owned())
    }

    fn show(&mut self) -> Result<()> {
        let status = self
            .stdin(Stdio::null())
            .stdout(stderr())
            .finish(LONG)?
            .status;
        ensure!(
            status.success(),
            "{} failed ({status}); see its output above",
            name(self)
        );
        Ok(())
    }
}
