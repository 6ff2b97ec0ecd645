//! From the runtime's Rust source to bitcode that clang can link.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{Run, cargo};
use crate::tools::rust_src;
use crate::{Kit, Target, files, root, target_dir};

/// Flags for every crate that is built for a GPU.
const RUSTFLAGS: [&str; 5] = [
    "--cfg=gpu",
    // Dependencies are only checked. Their inline functions are compiled with the runtime's crate.
    "-Zalways-encode-mir",
    // This pass copies calls, which would split the lanes that meet in a convergent one.
    "-Zmir-enable-passes=-JumpThreading",
    // LLVM must not touch the code before it is marked as convergent.
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
];

/// The two builds of the runtime's source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Normal,
    /// With checks, a trace, and records for a debugger.
    Checked,
}

impl Variant {
    pub const ALL: [Self; 2] = [Self::Normal, Self::Checked];

    /// Returns the place of this build's files, where the normal one's are in `folder`.
    pub fn inside(self, folder: &Path) -> PathBuf {
        match self {
            Self::Normal => folder.to_owned(),
            Self::Checked => folder.join("checked"),
        }
    }
}

/// Returns a cargo command that works on the runtime, for a GPU.
pub fn gpu_cargo(subcommand: &str, target: Target, variant: Variant) -> Result<Command> {
    let mut command = cargo(subcommand);
    command
        .args((variant == Variant::Checked).then_some("--features=device-rtl/checked"))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTC_WRAPPER", root().join("xtask/assets/rustc-wrapper"))
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_src::library()?)
        .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.join("\x1f"))
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "3")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "false")
        .env("CARGO_PROFILE_DEV_OVERFLOW_CHECKS", "false")
        .env("CARGO_INCREMENTAL", "0")
        .args([
            "--package",
            "device-rtl",
            "-Zbuild-std=core",
            "-Zjson-target-spec",
            "--target",
        ])
        .arg(target.spec())
        .arg("--target-dir")
        .arg(work_dir());
    Ok(command)
}

fn work_dir() -> PathBuf {
    target_dir().join("gpu")
}

/// Returns the archive that the device link takes, inside a kit.
pub fn archive(kit: &Path, target: Target, variant: Variant) -> PathBuf {
    let folder = variant.inside(&kit.join("lib"));
    folder.join(target.triple()).join("libompdevice.a")
}

/// Returns the file that clang links into each NVPTX source file without LTO, inside a kit.
pub fn per_file_library(kit: &Path, variant: Variant) -> PathBuf {
    variant
        .inside(&kit.join("lib"))
        .join("libomptarget-nvptx.bc")
}

/// Builds the kit's runtime for `target`, and lays it out in `folder`.
pub fn build(kit: &Kit, target: Target, folder: &Path) -> Result<()> {
    let work = kit.variant.inside(&work_dir().join(target.triple()));
    fs::create_dir_all(&work)?;
    let file = |name: &str| work.join(name).with_extension("bc");
    let plain = file("plain");
    compile(target, kit.variant, &plain)?;

    let optimized = optimize(kit, target, &plain, "needed")?;
    let mut summarize = kit.opt("lanework-runtime<summary>", &optimized, &file("lanework"));
    summarize.arg("-module-summary").read()?;
    let mut keep = kit.opt("verify", &root().join("device-rtl/kept.ll"), &file("kept"));
    keep.args(["-mtriple", target.triple()]).read()?;
    let members = [file("lanework"), file("kept")];
    kit.llvm
        .archive(&archive(folder, target, kit.variant), &members)?;

    if target == Target::Nvptx {
        let optimized = optimize(kit, target, &plain, "all")?;
        files::replace(&per_file_library(folder, kit.variant), |new| {
            kit.opt("lanework-runtime<per-file>", &optimized, new)
                .read()
                .map(drop)
        })?;
    }
    Ok(())
}

/// Writes the runtime as rustc generates it, before any LLVM pass.
fn compile(target: Target, variant: Variant, output: &Path) -> Result<()> {
    // The output's name is new each time, which makes cargo run rustc whatever it has cached.
    files::replace(output, |new| {
        gpu_cargo("rustc", target, variant)?
            .args(["--profile", "check", "--", "--emit"])
            .arg(format!("llvm-bc={}", new.display()))
            .show()
    })
}

/// Finishes and optimizes the runtime, and returns the file. `pinned` is the argument of the pass
/// `lanework-runtime-statics`.
fn optimize(kit: &Kit, target: Target, plain: &Path, pinned: &str) -> Result<PathBuf> {
    let [finished, linked, optimized] =
        ["finished.bc", "linked.bc", "optimized.bc"].map(|name| plain.with_file_name(name));
    let passes = format!(
        "lanework-runtime<atomics>,\
         lanework-runtime<arguments>,lanework-runtime<calls>,\
         lanework-runtime<functions>,lanework-runtime-statics<{pinned}>"
    );
    kit.opt(&passes, plain, &finished).read()?;
    let mut link = kit.llvm.tool("llvm-link");
    link.arg(&finished).arg("-o").arg(&linked);
    if target == Target::Amdgcn {
        link.args(["--only-needed", "--internalize"]);
        link.arg(root().join("device-rtl/amdgpu-intrinsics/src/launch.ll"));
    }
    link.read()?;

    // The pipeline for code that will be linked: no vectors, and no guess at the processor.
    // The plugin stays out, as it would add its passes for users.
    let mut opt = kit.llvm.tool("opt");
    opt.args([
        "-passes=thinlto-pre-link<O2>",
        "-vectorize-slp=false",
        "-vectorize-loops=false",
    ]);
    opt.arg(&linked).arg("-o").arg(&optimized).read()?;
    Ok(optimized)
}
