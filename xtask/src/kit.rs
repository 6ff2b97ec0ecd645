//! The folder that holds everything a program is built and simulated with.
//!
//! The build keeps one under `target`, with links to the vendors' files. An installation is a
//! copy of it.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use lanework_cli::Installation;

use crate::bitcode::Variant;
use crate::process::{Run, cargo};
use crate::tools::cuda::Cuda;
use crate::tools::{Llvm, rocm};
use crate::{Arch, Target, bitcode, files, root, say, target_dir};

/// Each package of the commands, the simulator and the debugger's side, the file that cargo makes of it, and that
/// file's place here.
const SIMULATOR: &[(&str, &str, &str)] = &[
    ("lanework-cli", "lanework", COMMAND),
    ("lanework-sim", "lanework-sim", Installation::SIMULATOR),
    ("lanework-cuda", "libcuda.so", "lib/sim/cuda/libcuda.so"),
    (
        "lanework-hsa",
        "libhsa_runtime64.so",
        "lib/sim/hsa/libhsa-runtime64.so",
    ),
    (
        "lanework-ompd",
        "libompd_lanework.so",
        "lib/libompd_lanework.so",
    ),
    (
        "lanework-ompd-gdb",
        "liblanework_gdb.so",
        "lib/liblanework_gdb.so",
    ),
];

const COMMAND: &str = "bin/lanework";

/// Each shell, and where it looks under a prefix for a command's completions.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/lanework"),
    ("fish", "share/fish/vendor_completions.d/lanework.fish"),
    ("zsh", "share/zsh/site-functions/_lanework"),
];

/// The kit's files that are the same on every machine, besides flang's flags.
const TEXTS: &[(&str, &str)] = &[
    (
        "runtime.cfg",
        include_str!("../../toolchain/config/runtime.cfg"),
    ),
    (
        "clang.cfg",
        include_str!("../../toolchain/config/clang.cfg"),
    ),
    (
        "checked.cfg",
        include_str!("../../toolchain/config/checked.cfg"),
    ),
    (
        "lib/amdgcn.map",
        include_str!("../../toolchain/config/amdgcn.map"),
    ),
    (
        "include/checked/omp.h",
        include_str!("../../device-rtl/include/checked_omp.h"),
    ),
    (
        "include/lanework.h",
        include_str!("../../device-rtl/include/lanework.h"),
    ),
    (
        "include/lanework_tasks.h",
        include_str!("../../device-rtl/include/lanework_tasks.h"),
    ),
    (
        "include/lanework_ompd.h",
        include_str!("../../ompd/include/lanework_ompd.h"),
    ),
    (
        "share/lanework/lanework-gdb.py",
        include_str!("../../ompd/gdb/lanework-gdb.py"),
    ),
    (Installation::EXAMPLE, include_str!("../../examples/dot.c")),
    ("LICENSE", include_str!("../../LICENSE")),
    (
        "lib/cmake/Lanework/LaneworkConfig.cmake",
        include_str!("../../toolchain/config/cmake/LaneworkConfig.cmake"),
    ),
];

/// The newest CUDA release that clang 22 takes without a warning. Later ones accept its PTX.
const NEWEST_KNOWN_CUDA: u32 = 12090;

#[derive(Clone)]
pub struct Kit {
    installation: Installation,
    pub llvm: Llvm,
    /// The runtime that programs are built with.
    pub variant: Variant,
}

impl Deref for Kit {
    type Target = Installation;

    fn deref(&self) -> &Installation {
        &self.installation
    }
}

impl From<Installation> for Kit {
    fn from(installation: Installation) -> Self {
        Self {
            llvm: Llvm(installation.llvm.clone()),
            variant: match installation.is_checked {
                true => Variant::Checked,
                false => Variant::Normal,
            },
            installation,
        }
    }
}

impl Kit {
    /// Returns where the checkout keeps its kit.
    pub(crate) fn folder() -> PathBuf {
        target_dir().join("lanework")
    }

    /// Brings the kit up to date for `targets`, installing the tools that are missing.
    pub fn prepare(targets: &[Target]) -> Result<Self> {
        let kit = {
            let _lock = lock()?;
            let kit = Self::from(Installation {
                dir: Self::folder(),
                llvm: Llvm::find()?.0,
                is_checked: false,
            });
            for (name, text) in TEXTS {
                files::write(&kit.dir.join(name), text)?;
            }
            kit.build_plugin()?;
            kit.build_front_end()?;
            kit.build_interop()?;
            kit
        };
        targets.iter().try_for_each(|&target| kit.add(target))?;
        Ok(kit)
    }

    /// Returns the same kit, to be used with this runtime.
    pub fn with(&self, variant: Variant) -> Self {
        Self::from(Installation {
            is_checked: variant == Variant::Checked,
            ..self.installation.clone()
        })
    }

    /// Brings the kit up to date for one more target.
    pub fn add(&self, target: Target) -> Result<()> {
        let _lock = lock()?;
        self.link_vendor(target)?;
        self.build_runtime(target)
    }

    /// Brings the kit up to date for both targets, with the simulator and Fortran.
    pub fn complete() -> Result<Self> {
        let kit = Self::prepare(&[])?;
        kit.build_runtimes()?;
        Target::ALL
            .into_iter()
            .try_for_each(|target| kit.add(target))?;
        kit.build_simulator()?;
        kit.add_fortran()?;
        Ok(kit)
    }

    /// As `complete`, but with only a warning if one vendor's tools cannot be had.
    pub fn available() -> Result<Self> {
        let kit = Self::prepare(&[])?;
        kit.build_simulator()?;
        if let Err(error) = kit.add_fortran() {
            say!("warning: Fortran programs will not build: {error:#}");
        }
        kit.build_runtimes()?;
        let _lock = lock()?;
        let mut usable = false;
        for target in Target::ALL {
            match kit.link_vendor(target) {
                Ok(()) => usable = true,
                Err(error) => say!(
                    "warning: programs for {} will not link: {error:#}",
                    target.triple()
                ),
            }
        }
        ensure!(usable, "neither vendor's tools could be had; see above");
        Ok(kit)
    }

    /// Copies the kit to `prefix`, with the vendors' files in place of the links.
    pub fn copy_to(&self, prefix: &Path) -> Result<()> {
        let _lock = lock()?;
        files::copy_tree(&self.dir, prefix)
    }

    /// As [`Installation::schedule`], for Lanework's own tests. Their programs size an array of
    /// results for the largest team, and leave the rest unwritten.
    pub fn schedule(&self, arch: Arch, seed: u64) -> Command {
        let mut command = self.installation.schedule(arch, seed);
        command.arg("--suppress=copy:*");
        command
    }

    fn link_vendor(&self, target: Target) -> Result<()> {
        match target {
            Target::Nvptx => {
                Cuda::find()?.lay_out(&self.dir.join("vendor/cuda"), NEWEST_KNOWN_CUDA)
            }
            Target::Amdgcn => files::link(&rocm::libraries()?, &self.dir.join("vendor/rocm")),
        }
    }

    /// Brings both runtimes up to date for both targets.
    pub fn build_runtimes(&self) -> Result<()> {
        let _lock = lock()?;
        let build = |target| {
            let mut kits = Variant::ALL.into_iter().map(|variant| self.with(variant));
            kits.try_for_each(|kit| kit.build_runtime(target))
        };
        // Not in rayon's pool, whose threads may all be waiting for the kit.
        std::thread::scope(|scope| {
            let threads = Target::ALL.map(|target| scope.spawn(move || build(target)));
            let mut threads = threads.into_iter();
            threads.try_for_each(|thread| thread.join().expect("a build does not panic"))
        })
    }

    fn build_runtime(&self, target: Target) -> Result<()> {
        let (dir, variant) = (&self.dir, self.variant);
        let name = match variant {
            Variant::Normal => "runtime",
            Variant::Checked => "checked runtime",
        };
        let name = format!("{name} for {}", target.triple());
        let inputs = [
            "device-rtl",
            "target-specs",
            "toolchain/passes/src/ir",
            "toolchain/passes/src/runtime",
            "xtask/src/bitcode.rs",
        ];
        let mut outputs = vec![bitcode::archive(dir, target, variant)];
        outputs.extend((target == Target::Nvptx).then(|| bitcode::per_file_library(dir, variant)));
        when_changed(&name, &inputs, &outputs, || {
            say!("building the {name}");
            bitcode::build(self, target, dir)
        })
    }

    /// Builds the runtime anew, and lays it out in another folder.
    pub fn build_runtime_into(&self, target: Target, folder: &Path) -> Result<()> {
        let _lock = lock()?;
        bitcode::build(self, target, folder)
    }

    /// Brings the kit's simulator and its `lanework` command up to date.
    pub fn build_simulator(&self) -> Result<()> {
        let _lock = lock()?;
        let place = |&(.., place): &(&str, &str, &str)| self.dir.join(place);
        let outputs: Vec<_> = SIMULATOR.iter().map(place).collect();
        let inputs = [
            "simulator",
            "ompd",
            "target-specs",
            "toolchain/cli",
            "device-rtl/src/abi",
            "device-rtl/src/openmp/state/controls.rs",
        ];
        when_changed("simulator", &inputs, &outputs, || {
            say!("building the simulator");
            let mut build = cargo("build");
            build.arg("--release").arg("--target-dir").arg(target_dir());
            build
                .args(
                    SIMULATOR
                        .iter()
                        .flat_map(|(package, ..)| ["--package", package]),
                )
                .show()?;
            let built = target_dir().join("release");
            SIMULATOR
                .iter()
                .try_for_each(|part| files::copy(&built.join(part.1), &place(part)))?;
            COMPLETIONS.into_iter().try_for_each(|(shell, file)| {
                let mut command = Command::new(self.dir.join(COMMAND));
                files::write(
                    &self.dir.join(file),
                    &command.args(["completions", shell]).read()?,
                )
            })
        })
    }
}

/// Keeps other processes from building until it is dropped.
pub(crate) fn lock() -> Result<File> {
    fs::create_dir_all(target_dir())?;
    let file = File::create(target_dir().join("lanework.lock"))?;
    file.lock()?;
    Ok(file)
}

pub(crate) fn when_changed(
    name: &str,
    sources: &[&str],
    outputs: &[PathBuf],
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let inputs = sources
        .iter()
        .chain(&["Cargo.toml", "Cargo.lock"])
        .map(Path::new);
    let inputs: Vec<_> = inputs.map(|input| root().join(input)).collect();
    files::when_changed(
        &target_dir().join("stamps").join(name),
        &inputs,
        outputs,
        build,
    )
}
