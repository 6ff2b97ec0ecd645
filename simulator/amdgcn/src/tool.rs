//! Runs the programs of LLVM 22 that the simulator asks about an image.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Tool {
    pub name: &'static str,
    /// The environment variable that may name the program.
    pub variable: &'static str,
}

impl Tool {
    /// Runs it on a file that holds `input`, and returns its standard output and error.
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<[String; 2]> {
        let name = self.name;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let file = folder.path().join("input");
        fs::write(&file, input).context("cannot write a temporary file")?;
        // The tools write a line at a time, which is slower through a pipe.
        let streams = ["output", "errors"].map(|name| folder.path().join(name));
        let status = wait(self.start(arguments, &file, &streams)?)?
            .with_context(|| format!("{name} took more than {TIME_LIMIT:?}"))?;
        let [output, errors] = streams.map(|path| {
            let bytes = fs::read(path).context("cannot read a temporary file")?;
            anyhow::Ok(String::from_utf8_lossy(&bytes).into_owned())
        });
        let errors = errors?;
        ensure!(
            status.success(),
            "{name} failed ({status}): {}",
            errors.trim()
        );
        Ok([output?, errors])
    }

    fn start(&self, arguments: &[&str], input: &Path, streams: &[PathBuf; 2]) -> Result<Child> {
        let Self { name, variable } = self;
        let programs = match std::env::var_os(variable) {
            Some(program) => vec![program],
            None => [
                format!("{name}-22"),
                format!("/usr/lib/llvm-22/bin/{name}"),
                name.to_string(),
            ]
            .map(OsString::from)
            .to_vec(),
        };
        let create = |path| File::create(path).context("cannot write a temporary file");
        for program in &programs {
            let spawned = Command::new(program)
                .args(arguments)
                .arg(input)
                .stdin(Stdio::null())
                .stdout(create(&streams[0])?)
                .stderr(create(&streams[1])?)
                .spawn();
            match spawned {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                other => return other.with_context(|| format!("cannot run {}", program.display())),
            }
        }
        bail!(
            "simulating an AMD GPU needs the {name} of LLVM 22, and {} was not found; \
             install it (Debian's package is llvm-22) or set {variable} to its path",
            programs[0].display()
        )
    }
}

/// Returns nothing if the time is up. This starts no thread: a library's constructor can load an
/// image, and a new thread would then wait for the lock that `dlopen` holds.
fn wait(mut child: Child) -> Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}
