//! Gives `lanework`'s commands the checkout's kit, and builds the parts that they need.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use lanework_cli::commands::doctor::{Findings, load_plugin};
use lanework_cli::{Installation, Part, StandIn, Supply};

use crate::tools::cuda::Cuda;
use crate::tools::{Llvm, Peer, rocm, rust_src};
use crate::{Arch, Kit, Target};

#[derive(Default)]
pub struct Checkout {
    /// Whether LLVM 19's compiler and runtime stand in for Lanework's.
    pub uses_peer: bool,
}

impl Supply for Checkout {
    fn kit(&self) -> Result<Installation> {
        Ok(Installation::clone(&*Kit::prepare(&[])?))
    }

    fn provide(&self, kit: &Installation, part: Part) -> Result<()> {
        let kit = Kit::from(kit.clone());
        match part {
            Part::Target(target) => kit.add(target),
            Part::Fortran => kit.add_fortran(),
            Part::Simulator => kit.build_simulator(),
        }
    }

    fn examine(&self, llvm: Option<&lanework_cli::Llvm>) -> Findings {
        let path = |path: PathBuf| path.display().to_string();
        let core = rust_src::installed().and_then(|found| found.context(rust_src::CURE));
        let rocm = rocm::installed().and_then(|found| found.context(rocm::CURE));
        let mut needed = Vec::from_iter(llvm.map(|llvm| ("plugin", describe_plugin(llvm))));
        needed.push(("rust-src", core.map(path)));
        Findings {
            needed,
            cuda: describe_cuda(),
            rocm: rocm.map(path),
            cure: "`cargo xtask build` installs what it can of that",
        }
    }

    fn stand_in(&self, targets: &[Target]) -> Result<Option<Box<dyn StandIn>>> {
        let peer = self.uses_peer.then(|| Peer::find(targets)).transpose()?;
        Ok(peer.map(|peer| Box::new(peer) as _))
    }
}

impl StandIn for Peer {
    fn compile(&self, arch: Arch, sources: &[PathBuf], program: &Path) -> Command {
        Peer::compile(self, arch, sources, program)
    }

    fn library_path(&self) -> OsString {
        Peer::library_path(self)
    }
}

/// Says whether this clang can load the plugin that the checkout has built, or could build one.
fn describe_plugin(llvm: &lanework_cli::Llvm) -> Result<String> {
    let plugin = Kit::folder().join(Installation::PLUGIN);
    if !plugin.exists() {
        llvm.check(&[Llvm::HEADERS])?;
        return Ok("LLVM's headers, from which the first build makes it".to_owned());
    }
    load_plugin(llvm, &plugin, "delete that file to have it built again")
}

fn describe_cuda() -> Result<String> {
    let cuda = Cuda::installed()?.context(Cuda::CURE)?;
    let (version, ptxas) = (cuda.version()?, cuda.ptxas.display());
    Ok(format!(
        "{}.{}, with {ptxas}",
        version / 1000,
        version % 1000 / 10
    ))
}
