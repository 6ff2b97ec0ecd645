//! What the benchmark compares with: LLVM 19's compiler and device runtime, as Debian packages them.
//!
//! The packages are unpacked and not installed, since their libomp conflicts with that of LLVM 22.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::Conda;
use super::cuda::Cuda;
use super::{apt, home, rocm};
use crate::{Arch, Target, files, kit};

const PACKAGES: [&str; 8] = [
    "clang-19",
    "clang-tools-19",
    "lld-19",
    "libclang-common-19-dev",
    "libclang-cpp19",
    "libllvm19",
    "libomp-19-dev",
    "libomp5-19",
];

/// libomptarget 19 ignores the binaries of CUDA 13.
const ASSEMBLER: &str = "cuda-nvcc-tools=12.6.85";

/// The newest CUDA release that clang 19 takes without a warning.
const NEWEST_KNOWN_CUDA: u32 = 12050;

const CURE: &str = "the peer cannot be had: it needs apt-get with Debian's LLVM 19 packages, and \
                    micromamba for ptxas 12.6";

pub struct Peer {
    home: PathBuf,
}

impl Peer {
    /// Finds the peer for `targets`, fetching what is missing.
    pub fn find(targets: &[Target]) -> Result<Self> {
        let _lock = kit::lock()?;
        let peer = Self { home: home("peer") };
        peer.unpack("compiler", &PACKAGES)?;
        for target in targets {
            match target {
                Target::Nvptx => peer.link_cuda()?,
                Target::Amdgcn => files::link(&rocm::libraries()?, &peer.home.join("rocm"))?,
            }
        }
        Ok(peer)
    }

    /// Runs `fetch` unless an earlier one of this name came to its end.
    fn once(&self, name: &str, fetch: impl FnOnce() -> Result<()>) -> Result<()> {
        let stamp = self.home.join("stamps").join(name);
        files::when_changed(&stamp, &[], &[], fetch).context(CURE)
    }

    fn unpack(&self, name: &str, packages: &[&str]) -> Result<()> {
        self.once(name, || apt::unpack(packages, &self.home))
    }

    fn link_cuda(&self) -> Result<()> {
        let tools = self.home.join("assembler");
        self.once("assembler", || {
            let conda = Conda::find().context("this machine has no conda client")?;
            conda.install(&tools, &[ASSEMBLER])
        })?;
        let cuda = Cuda {
            ptxas: tools.join("bin/ptxas"),
            nvlink: tools.join("bin/nvlink"),
            ..Cuda::find()?
        };
        cuda.lay_out(&self.home.join("cuda"), NEWEST_KNOWN_CUDA)
    }

    fn prefix(&self) -> PathBuf {
        self.home.join("usr/lib/llvm-19")
    }

    /// Returns the folder of the host's libraries, to which it adds LLVM's static ones.
    pub fn libraries_with_archives(&self) -> Result<PathBuf> {
        let _lock = kit::lock()?;
        self.unpack("archives", &["llvm-19-dev"])?;
        Ok(self.prefix().join("lib"))
    }

    /// Returns the `LD_LIBRARY_PATH` that the compiler and its programs need.
    pub fn library_path(&self) -> OsString {
        let mut path = self.prefix().join("lib").into_os_string();
        path.push(":");
        path.push(self.home.join("usr/lib/x86_64-linux-gnu"));
        path
    }

    /// Returns the command that compiles and links `sources` into `program`, with LTO.
    pub fn compile(&self, arch: Arch, sources: &[PathBuf], program: &Path) -> Command {
        let joined = |flag: &str, folder: PathBuf| {
            let mut flag = OsString::from(flag);
            flag.push(folder);
            flag
        };
        let mut clang = Command::new(self.prefix().join("bin/clang"));
        clang
            .env("LD_LIBRARY_PATH", self.library_path())
            .args(["-fopenmp", "-foffload-lto"])
            .arg(format!("--offload-arch={arch}"))
            .arg(joined("--cuda-path=", self.home.join("cuda")))
            .arg(joined("--rocm-device-lib-path=", self.home.join("rocm")))
            .arg(joined("-L", self.prefix().join("lib")))
            .args(sources)
            .args(["-lm", "-o"])
            .arg(program);
        clang
    }
}
