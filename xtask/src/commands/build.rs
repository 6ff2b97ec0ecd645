//! `cargo xtask build`

use anyhow::Result;

use crate::{Kit, say};

pub fn build() -> Result<()> {
    let kit = Kit::complete()?;
    say!("built in {}", kit.dir.display());
    Ok(())
}
