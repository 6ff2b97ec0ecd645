//! From the runtime's Rust source to bitcode that clang can link.

mod features;
mod finish;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{Run, cargo};
use crate::tools::{Llvm, rust_src};
use crate::{Target, files, root, target_dir};
use finish::Linking;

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

/// Builds the runtime for `target` into a kit.
pub fn build(llvm: &Llvm, target: Target, variant: Variant, kit: &Path) -> Result<()> {
    let plain = rust_ir(target, variant)?;
    let (ir, features) = features::split(&plain);
    let folder = variant.inside(&work_dir().join(target.triple()));
    let optimized = |ir: &str, linking| {
        let finished = finish::finish(ir, linking, variant)?;
        optimize(llvm, target, &folder, &finished)
    };
    let runtime = folder.join("lanework.bc");
    let kept = summary::assemble(llvm, optimized(&ir, Linking::Whole)?, &runtime)?;
    let mut members = vec![runtime, kept];
    for (feature, text) in features {
        let source = folder.join(feature).with_extension("ll");
        files::write(&source, &text)?;
        llvm.tool("llvm-as").arg(&source).read()?;
        // The runtime comes last, so that its flags give way.
        members.insert(0, source.with_extension("bc"));
    }
    llvm.archive(&archive(kit, target, variant), &members)?;
    if target == Target::Nvptx {
        let ir = optimized(&features::with_all(&plain), Linking::PerFile)?;
        let source = folder.join("per-file.ll");
        files::write(&source, &ir)?;
        files::replace(&per_file_library(kit, variant), |new| {
            let mut assemble = llvm.tool("llvm-as");
            assemble.arg(&source).arg("-o").arg(new).read().map(drop)
        })?;
    }
    Ok(())
}

/// Returns the runtime as rustc generates it, before any LLVM pass.
fn rust_ir(target: Target, variant: Variant) -> Result<String> {
    // A new output name makes cargo run rustc, whatever it has cached.
    fs::create_dir_all(work_dir())?;
    let scratch = tempfile::tempdir_in(work_dir())?;
    let output = scratch.path().join("device-rtl.ll");
    gpu_cargo("rustc", target, variant)?
        .args(["--profile", "check", "--", "--emit"])
        .arg(format!("llvm-ir={}", output.display()))
        .show()?;
    Ok(fs::read_to_string(output)?)
}

fn optimize(llvm: &Llvm, target: Target, folder: &Path, ir: &str) -> Result<String> {
    let (finished, linked) = (folder.join("finished.ll"), folder.join("linked.bc"));
    files::write(&finished, ir)?;
    let mut link = llvm.tool("llvm-link");
    link.current_dir(folder)
        .arg("finished.ll")
        .arg("-o")
        .arg(&linked);
    if target == Target::Amdgcn {
        link.args(["--only-needed", "--internalize"]);
        link.arg(root().join("device-rtl/amdgpu-intrinsics/src/launch.ll"));
    }
    link.read()?;

    // The pipeline for code that will be linked: no vectors, no guess at the processor, and no
    // answer yet to `llvm.is.constant`.
    let mut opt = llvm.tool("opt");
    opt.args([
        "-passes=thinlto-pre-link<O2>,forceattrs",
        // OpenMPOpt may put a global in a parameter's place, and still believe that the function
        // writes only through parameters. It then deletes the call.
        "-force-remove-attribute=memory",
        "-vectorize-slp=false",
        "-vectorize-loops=false",
    ]);
    Ok(finish::inline_late(&opt.arg(&linked).arg("-S").read()?))
}
