//! `cargo xtask doctor`

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::tools::cuda::Cuda;
use crate::tools::{Llvm, rocm, rust_src};
use crate::{Device, plugin, say};

const MEND: &str = "`cargo xtask build` installs what it can of that";

/// Prints what was found of a tool, or its cure. Returns whether it was found.
fn show(what: &str, finding: Result<String>) -> bool {
    let (state, text) = match &finding {
        Ok(text) => ("found", text.clone()),
        Err(error) => ("MISSING", format!("{error:#}").replace('\n', "; ")),
    };
    println!("{state:8} {what:12} {text}");
    finding.is_ok()
}

/// Installs and builds nothing. Fails unless programs can be built for at least one vendor.
pub fn doctor() -> Result<()> {
    let llvm = Llvm::installed();
    let gpus = llvm.as_ref().map(Device::gpus).ok();
    let flang = llvm.as_ref().ok().map(|llvm| {
        llvm.check(&[("bin/flang", "flang-22")])?;
        Ok(llvm.path("bin/flang").display().to_string())
    });
    let plugin = llvm.as_ref().ok().map(plugin::describe);
    let has_llvm = show("clang", llvm.and_then(|llvm| describe_llvm(&llvm)));
    let has_plugin = plugin.is_some_and(|plugin| show("plugin", plugin));
    if let Some(flang) = flang {
        show("flang", flang);
    }
    let core = rust_src::installed().and_then(|found| found.context(rust_src::CURE));
    let has_core = show("rust-src", core.map(|path| path.display().to_string()));
    let has_cuda = show("CUDA", describe_cuda());
    let rocm = rocm::installed().and_then(|found| found.context(rocm::CURE));
    let has_rocm = show("ROCm", rocm.map(|path| path.display().to_string()));
    match gpus.as_deref() {
        None => println!("unknown  GPUs         clang's tools are needed to list them"),
        Some([]) => println!(
            "none     GPUs         programs will run on the simulator; \
             if there is a GPU, install its vendor's driver"
        ),
        Some(gpus) => {
            let names: Vec<_> = gpus.iter().map(|gpu| gpu.name).collect();
            show("GPUs", Ok(names.join(", ")));
        }
    }

    ensure!(
        has_llvm && has_plugin && has_core && (has_cuda || has_rocm),
        "no program can be built until what is missing is there; {MEND}"
    );
    if !(has_cuda && has_rocm) {
        say!("programs can be built for only one vendor; {MEND}");
    }
    Ok(())
}

fn describe_llvm(llvm: &Llvm) -> Result<String> {
    let version = llvm.tool("clang").arg("-dumpversion").read()?;
    Ok(format!(
        "{} in {}",
        version.trim(),
        llvm.path("bin").display()
    ))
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
