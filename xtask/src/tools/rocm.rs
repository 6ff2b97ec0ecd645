//! AMD's device libraries, which hold its math functions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::conda::Conda;
use super::{chosen_by, home, place_of};

const CURE: &str = "AMD's device libraries are missing: install ROCm 6 or later and set ROCM_PATH \
                    to it, or install micromamba so that they can be fetched";

fn libraries_in(root: &Path) -> Option<PathBuf> {
    // Older releases lack this file, and clang 22 cannot use them.
    place_of(
        "oclc_abi_version_600.bc",
        root,
        &["amdgcn/bitcode", "lib/amdgcn/bitcode"],
    )
}

/// Returns the folder of the device libraries.
pub fn libraries() -> Result<PathBuf> {
    if let Some(root) = chosen_by("ROCM_PATH") {
        return libraries_in(&root).with_context(|| {
            format!(
                "ROCM_PATH is {}, which has no device libraries of ROCm 6 or later: \
                 correct it, or unset it to have them fetched",
                root.display()
            )
        });
    }
    let home = home("rocm");
    if let Some(found) = libraries_in("/opt/rocm".as_ref()).or_else(|| libraries_in(&home)) {
        return Ok(found);
    }
    Conda::find()
        .context(CURE)?
        .install(&home, &["rocm-device-libs=6.4.3"])
        .context(CURE)?;
    libraries_in(&home).context(CURE)
}
