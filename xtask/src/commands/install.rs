//! `cargo xtask install`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{Kit, say};

#[derive(clap::Args)]
pub struct Options {
    /// The folder to install into; other files in it are left alone
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
}

pub fn install(options: &Options) -> Result<()> {
    let prefix = std::path::absolute(&options.prefix)?;
    let kit = Kit::available()?;
    ensure!(
        !prefix.starts_with(&kit.dir),
        "{} is where Lanework is built: choose another prefix",
        kit.dir.display()
    );
    kit.copy_to(&prefix)?;
    say!(
        "installed; compile with\n  clang-22 --config={:?} -fopenmp --offload-arch=sm_90 app.c",
        prefix.join("clang.cfg")
    );
    Ok(())
}
