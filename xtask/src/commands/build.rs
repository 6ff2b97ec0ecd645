//! `cargo xtask build`

use anyhow::Result;

use crate::{Kit, say};

pub fn build() -> Result<()> {
    let kit = Kit::available()?;
    say!("built in {}", kit.dir.display());
    Ok(())
}
