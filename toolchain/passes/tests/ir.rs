//! Runs each `.ll` file beside this one through `opt`, which also verifies the result.
//!
//! A file names its pipeline in a line `; PASSES: ...`. FileCheck then matches its `; CHECK` lines
//! against the result or, if it has a line `; STOPS`, against the errors. A pass for users'
//! programs must also change nothing in a second run.
//!
//! A `.c` or `.cpp` file has such lines after `//`. It stands for the device code that clang makes of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;
use xtask::process::Run;
use xtask::{Kit, Target};

fn as_module(kit: &Kit, file: &Path, scratch: &Path) -> Result<PathBuf> {
    if file.extension().is_some_and(|extension| extension == "ll") {
        return Ok(file.into());
    }
    let (module, mut clang) = (scratch.join("module.ll"), kit.llvm.tool("clang"));
    clang.arg("--config").arg(kit.dir.join("clang.cfg"));
    clang.args([
        "-Wall",
        "-Werror",
        "-fopenmp",
        "--offload-arch=sm_90",
        "--offload-device-only",
        "-O2",
    ]);
    clang.args(["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o"]);
    clang.arg(&module).arg(file).read()?;
    Ok(module)
}

fn check(kit: &Kit, file: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let mut comments = text.lines().map(|line| line.trim_start_matches([';', '/']));
    let passes = comments
        .clone()
        .find_map(|line| line.strip_prefix(" PASSES: "));
    let passes = passes.context("the file names no passes")?;
    let scratch = tempfile::tempdir()?;
    let [once, twice] = ["once", "twice"].map(|name| scratch.path().join(name));
    let module = &as_module(kit, file, scratch.path())?;

    if comments.any(|line| line == " STOPS") {
        let output = kit.opt(passes, module, &once).capture()?;
        ensure!(
            output.status.code() == Some(1),
            "opt ended with {}",
            output.status
        );
        fs::write(&once, output.stderr)?;
    } else {
        kit.opt(passes, module, &once).arg("-S").read()?;
        // Each single mend of Fortran's counts on `lanework-fortran` to run it once.
        if !passes.contains('<') {
            kit.opt(&format!("{passes},{passes}"), module, &twice)
                .arg("-S")
                .read()?;
            ensure!(
                fs::read(&once)? == fs::read(&twice)?,
                "a second run changes the module"
            );
        }
    }
    let mut file_check = kit.llvm.tool("FileCheck");
    file_check
        .arg(file)
        .arg("--input-file")
        .arg(once)
        .read()
        .map(drop)
}

fn main() -> Result<ExitCode> {
    let kit = Kit::prepare(&Target::ALL)?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&folder).sort_by_file_name() {
        let (file, kit) = (entry?.into_path(), kit.clone());
        if file
            .extension()
            .is_some_and(|it| it == "ll" || it == "c" || it == "cpp")
        {
            let name = format!(
                "pass::{}",
                file.strip_prefix(&folder)?.with_extension("").display()
            );
            let run = move || check(&kit, &file).map_err(|error| format!("{error:#}").into());
            trials.push(Trial::test(name, run));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
