//! The part of a bundle that times the kernels and constructs on an NVIDIA GPU.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::libraries;
use crate::bench::{Built, Runtime, Tools, constructs, folder, kernels};
use crate::suite::Program;
use crate::tools::Peer;
use crate::{Arch, Kit, Target, files, say};

const FOLDER: &str = "benchmark";
const SCRIPT: &str = "bench";
const RUNNER: &str = include_str!("../../../assets/bundle-bench");

pub struct Programs {
    arch: Arch,
    kernels: Vec<Program>,
    constructs: Vec<Program>,
}

impl Programs {
    /// Returns those whose name holds `text`. There are none for AMD, as timing goes through CUDA.
    pub fn matching(text: &str, arch: Arch) -> Result<Self> {
        let [mut kernels, mut constructs] = [kernels::all()?, constructs::all()?];
        for list in [&mut kernels, &mut constructs] {
            list.retain(|program| arch.target == Target::Nvptx && program.name.contains(text));
        }
        Ok(Self {
            arch,
            kernels,
            constructs,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.constructs.is_empty()
    }

    pub fn add(&self, kit: &Kit, wants_peer: bool, bundle: &Path) -> Result<()> {
        let out = bundle.join(FOLDER);
        let peer = wants_peer
            .then(|| add_peer_libraries(kit, &out))
            .transpose();
        let peer = peer.unwrap_or_else(|error| {
            say!("warning: the benchmark will have no peer: {error:#}");
            None
        });
        self.add_programs(Tools::new(kit, peer.as_ref()), &out)?;
        add_interposer(kit, &out)?;
        for sources in ["native", "plain", "timing"] {
            files::copy_tree(&folder(sources), &out.join(sources))?;
        }
        for (file, list) in [("kernels", &self.kernels), ("constructs", &self.constructs)] {
            let names = list.iter().map(|program| format!("{}\n", program.name));
            files::write(&out.join(file), &names.collect::<String>())?;
        }
        files::write(&out.join("arch"), self.arch.name)?;
        files::write_script(&bundle.join(SCRIPT), RUNNER)
    }

    /// Puts each program in a folder named after its runtime, unless it does not link.
    fn add_programs(&self, tools: Tools, out: &Path) -> Result<()> {
        let programs = self.kernels.par_iter().chain(&self.constructs);
        programs.try_for_each(|program| {
            say!("compiling {} for the benchmark", program.name);
            let peer = tools.peer.map(|_| Runtime::Peer);
            for runtime in [Runtime::Lanework].into_iter().chain(peer) {
                if let Some(built) = Built::new(tools, program, self.arch, runtime)? {
                    let place = out.join(runtime.to_string()).join(&program.name);
                    files::copy(&built.path(), &place)?;
                }
            }
            Ok(())
        })
    }
}

/// The peer's programs need the libomptarget of their own release.
fn add_peer_libraries(kit: &Kit, out: &Path) -> Result<Peer> {
    let peer = Peer::find(&[Target::Nvptx])?;
    let from = peer.libraries_with_archives()?;
    libraries::gather_openmp(&kit.llvm, &from, &out.join("peer-lib"))?;
    fs::create_dir(out.join(Runtime::Peer.to_string()))?;
    Ok(peer)
}

fn add_interposer(kit: &Kit, out: &Path) -> Result<()> {
    let mut link = kit.llvm.tool("clang");
    link.args([
        "--driver-mode=g++",
        "-Wall",
        "-Werror",
        "-O1",
        "-shared",
        "-fPIC",
        "-s",
    ])
    .args(["interposer.cpp", "replay.cpp"].map(|file| folder("timing").join(file)));
    libraries::link_forwarder(
        &kit.llvm,
        &mut link,
        "libcuda.so",
        1,
        &out.join("interposer"),
    )
}

/// Removes the benchmark of an earlier bundle.
pub fn remove(bundle: &Path) -> Result<()> {
    if bundle.join(FOLDER).exists() {
        fs::remove_dir_all(bundle.join(FOLDER))?;
    }
    if bundle.join(SCRIPT).exists() {
        fs::remove_file(bundle.join(SCRIPT))?;
    }
    Ok(())
}
