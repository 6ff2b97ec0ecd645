//! The part of the kit that only Fortran needs.

use std::path::PathBuf;

use anyhow::Result;

use crate::bitcode::Variant;
use crate::kit::{lock, when_changed};
use crate::process::{Run, cargo};
use crate::{Kit, files, root, say, target_dir};

const MODULE: &str = "device-rtl/include/lanework.F90";

impl Kit {
    /// Brings the kit up to date for Fortran, installing flang if it is missing.
    pub fn add_fortran(&self) -> Result<()> {
        let _lock = lock()?;
        self.llvm.require(&[("bin/flang", "flang-22")])?;
        let configs = [
            include_str!("../../toolchain/config/flang.cfg"),
            include_str!("../../toolchain/config/flang-checked.cfg"),
        ];
        for (variant, text) in Variant::ALL.into_iter().zip(configs) {
            files::write(&self.with(variant).flang_config(), text)?;
        }
        let front = self.dir.join("libexec/flang/flang");
        let ptxas = include_str!("../../toolchain/config/flang-ptxas");
        files::write_script(&front.with_file_name("ptxas"), ptxas)?;

        let module = self.dir.join("include/lanework.mod");
        let library = self.dir.join("lib/liblanework-host.a");
        let outputs = [&front, &module, &library].map(PathBuf::from);
        when_changed(
            "fortran",
            &["toolchain/flang-driver", MODULE],
            &outputs,
            || {
                self.llvm
                    .require(&[("lib/libMLIRCAPIIR.a", "libmlir-22-dev")])?;
                say!("building what flang needs");
                cargo("build")
                    .env("LANEWORK_LLVM_LIBRARIES", self.llvm.path("lib"))
                    .args(["--release", "--package", "flang-driver", "--target-dir"])
                    .arg(target_dir())
                    .show()?;
                files::copy(&target_dir().join("release/flang-driver"), &front)?;

                let scratch = tempfile::tempdir()?;
                for flags in [&["-fsyntax-only"][..], &["-c", "-O2", "-DLANEWORK_HOST"]] {
                    let mut flang = self.llvm.tool("flang");
                    flang.args(flags).arg(root().join(MODULE));
                    flang.current_dir(&scratch).read()?;
                }
                files::copy(&scratch.path().join("lanework.mod"), &module)?;
                self.llvm
                    .archive(&library, &[scratch.path().join("lanework.o")])
            },
        )
    }

    pub fn flang_config(&self) -> PathBuf {
        self.dir.join(match self.variant {
            Variant::Normal => "flang.cfg",
            Variant::Checked => "flang-checked.cfg",
        })
    }
}
