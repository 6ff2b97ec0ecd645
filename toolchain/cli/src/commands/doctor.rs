//! `lanework doctor`

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::{Device, Llvm, Supply, say};

/// A description of each thing that is there, or the cure for its lack.
pub struct Findings {
    /// No program can be built without these.
    pub needed: Vec<(&'static str, Result<String>)>,
    pub cuda: Result<String>,
    pub rocm: Result<String>,
    pub cure: &'static str,
}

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
pub fn doctor(supply: &dyn Supply) -> Result<()> {
    let llvm = Llvm::installed();
    let gpus = llvm.as_ref().map(Device::gpus).ok();
    let flang = llvm.as_ref().ok().map(|llvm| {
        llvm.check(&[Llvm::FLANG])?;
        Ok(llvm.path(Llvm::FLANG.0).display().to_string())
    });
    let Findings {
        needed,
        cuda,
        rocm,
        cure,
    } = supply.examine(llvm.as_ref().ok());
    let mut has_needed = show("clang", llvm.and_then(|llvm| describe_llvm(&llvm)));
    if let Some(flang) = flang {
        show("flang", flang);
    }
    for (what, finding) in needed {
        has_needed &= show(what, finding);
    }
    let (has_cuda, has_rocm) = (show("CUDA", cuda), show("ROCm", rocm));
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
        has_needed && (has_cuda || has_rocm),
        "no program can be built until what is missing is there; {cure}"
    );
    if !(has_cuda && has_rocm) {
        say!("programs can be built for only one vendor; {cure}");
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

/// Has clang load `plugin`. `cure` is for a file that is damaged.
pub fn load_plugin(llvm: &Llvm, plugin: &Path, cure: &str) -> Result<String> {
    let mut flag = OsString::from("-fpass-plugin=");
    flag.push(plugin);
    let mut clang = llvm.tool("clang");
    clang
        .arg(flag)
        .args(["-S", "-x", "c", "/dev/null", "-o", "-"]);
    clang.read().with_context(|| {
        format!(
            "clang cannot load {}: {cure}, or set LANEWORK_CLANG to a clang 22 that uses LLVM as a \
             shared library",
            plugin.display()
        )
    })?;
    Ok(plugin.display().to_string())
}
