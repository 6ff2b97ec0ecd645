//! The part of the kit that a host's link takes for the `interop` construct.

use std::slice;

use anyhow::Result;

use crate::kit::when_changed;
use crate::process::{Run, cargo};
use crate::{Kit, target_dir};

impl Kit {
    pub(crate) fn build_interop(&self) -> Result<()> {
        let library = self.dir.join("lib/liblanework-interop.a");
        when_changed(
            "interop",
            &["toolchain/host"],
            slice::from_ref(&library),
            || {
                let scratch = tempfile::tempdir()?;
                let object = scratch.path().join("interop.o");
                let mut emit = std::ffi::OsString::from("--emit=obj=");
                emit.push(&object);
                cargo("rustc")
                    .args([
                        "--quiet",
                        "--release",
                        "--package",
                        "host-interop",
                        "--target-dir",
                    ])
                    .arg(target_dir())
                    .args(["--", "-Cpanic=abort", "-Ccodegen-units=1"])
                    .arg(emit)
                    .show()?;
                // Rust cannot hide an exported function.
                self.llvm
                    .tool("llvm-objcopy")
                    .args([
                        "--wildcard",
                        "--set-symbol-visibility=__tgt_interop_*=hidden",
                    ])
                    .arg(&object)
                    .read()?;
                self.llvm.archive(&library, &[object])
            },
        )
    }
}
