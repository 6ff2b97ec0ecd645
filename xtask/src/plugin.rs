//! The compiler plugin: the Rust of `toolchain/passes`, linked with the C++ that LLVM needs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::slice;

use anyhow::Result;
use lanework_cli::Installation;

use crate::kit::when_changed;
use crate::process::{Run, cargo};
use crate::tools::Llvm;
use crate::{Kit, files, root, say, target_dir};

const CPP: [&str; 4] = [
    "toolchain/plugin/src/back_end.cpp",
    "toolchain/plugin/src/load.cpp",
    "toolchain/plugin/src/marks.cpp",
    "toolchain/passes/src/ir/missing.cpp",
];

impl Kit {
    pub fn plugin(&self) -> PathBuf {
        self.dir.join(Installation::PLUGIN)
    }

    /// Returns the command that runs `passes`, which may be the plugin's, over a module.
    pub fn opt(&self, passes: &str, input: &Path, output: &Path) -> Command {
        let mut opt = self.llvm.tool("opt");
        opt.arg("-load-pass-plugin").arg(self.plugin());
        opt.args(["-passes", passes])
            .arg(input)
            .arg("-o")
            .arg(output);
        opt
    }

    pub(crate) fn build_plugin(&self) -> Result<()> {
        let inputs = [
            "toolchain/plugin",
            "toolchain/passes/src",
            "device-rtl/src/abi",
        ];
        let plugin = self.plugin();
        when_changed("plugin", &inputs, slice::from_ref(&plugin), || {
            self.llvm.require(&[Llvm::HEADERS])?;
            say!("building the plugin");
            let objects = CPP.map(|source| self.compile_cpp(source));
            cargo("build")
                .args(["--release", "--package", "lanework-plugin", "--target-dir"])
                .arg(target_dir())
                .show()?;

            // LLVM's own symbols stay undefined, and come from the program that loads the plugin.
            // With `now`, one that it lacks is an error at that time, not a crash later.
            let mut link = self.llvm.tool("clang++");
            link.current_dir(root()).args(["-shared", "-fuse-ld=lld"]);
            link.arg("-Wl,-z,now,--gc-sections,--strip-debug");
            link.arg("-Wl,--version-script=toolchain/plugin/src/exports.map");
            for object in objects {
                link.arg(object?);
            }
            link.arg(target_dir().join("release/liblanework_plugin.a"));
            files::replace(&plugin, |new| link.arg("-o").arg(new).read().map(drop))
        })
    }

    /// Returns the command that compiles C++ as LLVM itself was.
    pub(crate) fn cpp_compiler(&self) -> Command {
        let mut clang = self.llvm.tool("clang++");
        clang
            .current_dir(root())
            .arg("-isystem")
            .arg(self.llvm.path("include"));
        clang.args([
            "-std=c++17",
            "-O1",
            "-DNDEBUG",
            "-fPIC",
            "-fno-exceptions",
            "-fno-rtti",
        ]);
        clang.args(["-Wall", "-Werror"]);
        clang
    }

    fn compile_cpp(&self, source: &str) -> Result<PathBuf> {
        let name = Path::new(source).file_name().unwrap_or_default();
        let object = target_dir().join("plugin").join(name).with_extension("o");
        when_changed(
            &name.to_string_lossy(),
            &[source],
            slice::from_ref(&object),
            || {
                let mut clang = self.cpp_compiler();
                clang.args(["-c", source, "-o"]);
                files::replace(&object, |new| clang.arg(new).read().map(drop))
            },
        )?;
        Ok(object)
    }
}
