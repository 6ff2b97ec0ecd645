//! The part of the kit that the host's link takes: `toolchain/host`.

use std::slice;

use anyhow::Result;

use crate::kit::when_changed;
use crate::process::{Run, cargo};
use crate::{Kit, target_dir};

impl Kit {
    pub(crate) fn build_interop(&self) -> Result<()> {
        let library = self.dir.join("lib/liblanework-offload.a");
        when_changed(
            "interop",
            &["toolchain/host", "device-rtl/src/abi"],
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
                        "lanework-host",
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
                        "--set-symbol-visibility=__wrap___tgt_*=hidden",
                        // Each object of a relocatable link has a copy.
                        "--weaken-symbol=__tgt_interop_*",
                        "--weaken-symbol=__wrap___tgt_*",
                    ])
                    .arg(&object)
                    .read()?;
                self.llvm.archive(&library, &[object])
            },
        )
    }
}
