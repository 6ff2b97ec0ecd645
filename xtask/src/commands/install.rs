//! `cargo xtask install`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{Kit, files, say};

#[derive(clap::Args)]
pub struct Options {
    /// The folder to install into; other files in it are left alone
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
}

pub fn install(options: &Options) -> Result<()> {
    let prefix = std::path::absolute(&options.prefix)?;
    let kit = Kit::complete()?;
    ensure!(
        !prefix.starts_with(&kit.dir),
        "{} is where Lanework is built: choose another prefix",
        kit.dir.display()
    );
    files::copy_tree(&kit.dir, &prefix)?;
    say!(
        "installed; compile with\n  clang-22 --config={:?} -fopenmp --offload-arch=sm_90 app.c",
        prefix.join("clang.cfg")
    );
    Ok(())
}
