//! Programs that show a fault of a compiler.
//!
//! Each names its failure in a comment. `Prints: TEXT` is all that it prints before it exits with
//! status 1. `The compiler says: TEXT`, which may be repeated, is a part of the error that stops
//! its build. With `-DAVOID` the program takes the way round, and passes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use xtask::process::Run;
use xtask::suite::Program;
use xtask::{Arch, root};

use crate::{Built, expect_ok};

/// Checks each program in a `folder` of `bitcode-tests`. `run` gives the command that runs one.
pub fn check_all(folder: &str, arch: Arch, run: impl Fn(&Built) -> Command) -> Result<()> {
    for entry in fs::read_dir(root().join("bitcode-tests").join(folder))? {
        let path = entry?.path();
        check(&path, arch, &run).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn check(path: &Path, arch: Arch, run: impl Fn(&Built) -> Command) -> Result<()> {
    let (program, source) = (Program::at(path)?, fs::read_to_string(path)?);
    let faulty = Built::new(&program, arch, &[]);
    let [printed, said] = ["Prints: ", "The compiler says: "].map(|key| comments(&source, key));
    match (&printed[..], &said[..]) {
        ([text], []) => expect_wrong_result(&mut run(&faulty?), text)?,
        ([], [_, ..]) => {
            let error = format!("{:#}", faulty.err().context("it compiles")?);
            for text in said {
                ensure!(error.contains(text), "{text:?} is not in: {error}");
            }
        }
        _ => bail!("it must say either what it prints, once, or what the compiler says"),
    }
    expect_ok(&mut run(&Built::new(&program, arch, &["-DAVOID"])?))
}

/// Returns the rest of each comment that starts with `key`, in C or in Fortran.
fn comments<'a>(source: &'a str, key: &str) -> Vec<&'a str> {
    let comment = |line: &'a str| line.strip_prefix("// ").or(line.strip_prefix("! "));
    let comments = source.lines().filter_map(comment);
    comments.filter_map(|text| text.strip_prefix(key)).collect()
}

fn expect_wrong_result(command: &mut Command, text: &str) -> Result<()> {
    let output = command.capture()?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    ensure!(
        output.status.code() == Some(1) && out == format!("{text}\n"),
        "it should print {text:?}, but ended with {}:\n{out}{errors}",
        output.status
    );
    Ok(())
}
