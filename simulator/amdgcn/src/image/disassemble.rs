//! Runs `llvm-objdump`, which stands in for a decoder of the binary encodings.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use process_control::{ChildExt, Control};

/// The environment variable that names the program.
const VARIABLE: &str = "LANEWORK_OBJDUMP";
const CANDIDATES: [&str; 3] = [
    "llvm-objdump-22",
    "/usr/lib/llvm-22/bin/llvm-objdump",
    "llvm-objdump",
];
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Returns the listing of a code object's instructions.
pub fn disassemble(elf: &[u8]) -> Result<String> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let image = folder.path().join("image");
    fs::write(&image, elf).context("cannot write a temporary file")?;
    // The tool writes a line at a time, which is slower through a pipe.
    let listing = folder.path().join("listing");
    let output = start(&image, &listing)?
        .controlled_with_output()
        .time_limit(TIME_LIMIT)
        .terminate_for_timeout()
        .wait()?;
    let output = output.with_context(|| format!("llvm-objdump took more than {TIME_LIMIT:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "llvm-objdump failed ({}): {}",
        output.status,
        errors.trim()
    );
    let listing = fs::read(listing).context("cannot read a temporary file")?;
    Ok(String::from_utf8_lossy(&listing).into_owned())
}

fn start(image: &Path, listing: &Path) -> Result<Child> {
    let programs = match std::env::var_os(VARIABLE) {
        Some(program) => vec![program],
        None => CANDIDATES.map(OsString::from).to_vec(),
    };
    for program in &programs {
        let spawned = Command::new(program)
            .args(["--disassemble", "--no-debuginfod"])
            .arg(image)
            .stdin(Stdio::null())
            .stdout(File::create(listing).context("cannot write a temporary file")?)
            .stderr(Stdio::piped())
            .spawn();
        match spawned {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => return other.with_context(|| format!("cannot run {}", program.display())),
        }
    }
    bail!(
        "simulating an AMD GPU needs the llvm-objdump of LLVM 22, and {} was not found; \
         install it (Debian's package is llvm-22) or set {VARIABLE} to its path",
        programs[0].display()
    )
}
