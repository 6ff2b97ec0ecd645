//! `cargo xtask dist`

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::install::install_kit;
use crate::process::Run;
use crate::{Kit, files, say, target_dir};

const NAME: &str = concat!("lanework-", env!("CARGO_PKG_VERSION"), "-x86_64-linux");

/// With these, the same files always give the same archive.
const REPEATABLE: [&str; 6] = [
    "--sort=name",
    "--mtime=2000-01-01 00:00Z",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u+w,go-w,a+rX",
];

#[derive(clap::Args)]
pub struct Options {
    /// The folder for the archive and its checksum [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn dist(options: &Options) -> Result<()> {
    let out = options.out.clone();
    let out = std::path::absolute(out.unwrap_or_else(|| target_dir().join("dist")))?;
    let (kit, scratch) = (Kit::complete()?, tempfile::tempdir()?);
    install_kit(&kit, &scratch.path().join(NAME))?;

    let archive = format!("{NAME}.tar.gz");
    files::replace(&out.join(&archive), |new| {
        let mut tar = Command::new("tar");
        tar.current_dir(&scratch).args(REPEATABLE);
        tar.args(["--create", "--gzip", "--file"]).arg(new);
        tar.arg(NAME).read().map(drop)
    })?;
    let mut sum = Command::new("sha256sum");
    let checksum = sum.current_dir(&out).arg(&archive).read()?;
    files::write(&out.join(format!("{archive}.sha256")), &checksum)?;
    say!("wrote {} and its .sha256", out.join(archive).display());
    Ok(())
}
