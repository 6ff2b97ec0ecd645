//! AMD's device libraries, which hold its math functions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::conda::Conda;
use super::{chosen_by, home, place_of};

pub const CURE: &str = "AMD's device libraries are missing: install ROCm 6 or later and set ROCM_PATH \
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
    if let Some(found) = installed()? {
        return Ok(found);
    }
    Conda::find()
        .context(CURE)?
        .install(&home("rocm"), &["rocm-device-libs=6.4.3"])
        .context(CURE)?;
    installed()?.context(CURE)
}

/// As `libraries`, but fetches nothing.
pub fn installed() -> Result<Option<PathBuf>> {
    if let Some(root) = chosen_by("ROCM_PATH") {
        return libraries_in(&root).map(Some).with_context(|| {
            format!(
                "ROCM_PATH is {}, which has no device libraries of ROCm 6 or later: \
                 correct it, or unset it to have them fetched",
                root.display()
            )
        });
    }
    Ok(libraries_in("/opt/rocm".as_ref()).or_else(|| libraries_in(&home("rocm"))))
}
