//! NVIDIA's assembler, linker and math library.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::conda::Conda;
use super::{chosen_by, home, place_of};
use crate::process::Run;
use crate::{files, say};

const VERSION: &str = "13.0.88";
const LIBDEVICE: &str = "libdevice.10.bc";

pub struct Cuda {
    pub ptxas: PathBuf,
    pub nvlink: PathBuf,
    pub libdevice: PathBuf,
}

impl Cuda {
    pub const CURE: &str = "NVIDIA's ptxas, nvlink and libdevice are missing: install a CUDA toolkit and \
                        set CUDA_PATH to it, or install micromamba or pip so that they can be fetched";

    fn at(root: &Path) -> Option<Self> {
        let file = |name, places| Some(place_of(name, root, places)?.join(name));
        Some(Self {
            ptxas: file("ptxas", &["bin"])?,
            nvlink: file("nvlink", &["bin"])?,
            libdevice: file(LIBDEVICE, &["nvvm/libdevice", "lib/cuda/nvvm/libdevice"])?,
        })
    }

    pub fn find() -> Result<Self> {
        if let Some(cuda) = Self::installed()? {
            return Ok(cuda);
        }
        install(&home("cuda")).context(Self::CURE)?;
        Self::installed()?.context(Self::CURE)
    }

    pub fn installed() -> Result<Option<Self>> {
        if let Some(root) = chosen_by("CUDA_PATH") {
            return Self::at(&root).map(Some).with_context(|| {
                format!(
                    "CUDA_PATH is {}, which lacks ptxas, nvlink or libdevice: \
                     correct it, or unset it to have them fetched",
                    root.display()
                )
            });
        }
        let home = home("cuda");
        let on_path = which::which("ptxas")
            .ok()
            .and_then(|ptxas| ptxas.canonicalize().ok());
        let roots = [
            on_path.and_then(|ptxas| Some(ptxas.parent()?.parent()?.to_owned())),
            Some("/usr/local/cuda".into()),
            Some(home.clone()),
            Some(home.join("nvidia/cu13")),
        ];
        Ok(roots.iter().flatten().find_map(|root| Self::at(root)))
    }

    /// Lays out the least that clang recognizes as a toolkit, of a version no later than `newest`.
    pub fn lay_out(&self, tree: &Path, newest: u32) -> Result<()> {
        files::link(&self.ptxas, &tree.join("libexec/ptxas"))?;
        let ptxas = include_str!("../../../toolchain/config/ptxas");
        files::write_script(&tree.join("bin/ptxas"), ptxas)?;
        files::link(&self.nvlink, &tree.join("bin/nvlink"))?;
        files::link(
            &self.libdevice,
            &tree.join("nvvm/libdevice").join(LIBDEVICE),
        )?;
        let version = self.version()?.min(newest);
        files::write(
            &tree.join("include/cuda.h"),
            &format!("#define CUDA_VERSION {version}\n"),
        )?;
        Ok(std::fs::create_dir_all(tree.join("lib64"))?)
    }

    /// Returns the toolkit's version, coded as `CUDA_VERSION` is.
    pub fn version(&self) -> Result<u32> {
        let text = Command::new(&self.ptxas).arg("--version").read()?;
        let release = Regex::new(r"release (\d+)\.(\d+)")?.captures(&text);
        let release = release.context("ptxas gave no version")?;
        Ok(release[1].parse::<u32>()? * 1000 + release[2].parse::<u32>()? * 10)
    }
}

fn install(home: &Path) -> Result<()> {
    if let Some(conda) = Conda::find() {
        let packages = ["cuda-nvcc-tools", "cuda-nvvm-tools"].map(|p| format!("{p}={VERSION}"));
        return conda.install(home, &packages.each_ref().map(String::as_str));
    }
    let wheels = ["nvidia-cuda-nvcc", "nvidia-nvvm"].map(|wheel| format!("{wheel}=={VERSION}"));
    say!(
        "installing {} with pip into {}",
        wheels.join(" "),
        home.display()
    );
    Command::new("python3")
        .args(["-m", "pip", "install", "--no-deps", "--upgrade", "--target"])
        .arg(home)
        .args(wheels)
        .show()
}
