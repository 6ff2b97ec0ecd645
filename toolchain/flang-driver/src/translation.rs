//! The source as flang's own IR, mended.

use std::io::Write;
use std::process::Output;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::job::{Job, Vendor};
use crate::mends;
use crate::mlir::Operation;

/// flang reports these, but goes on with other elements than the clause names, and succeeds.
const IGNORED_ERRORS: [(&str, &str); 2] = [
    (
        "stride cannot be specified on an array section",
        "flang drops the stride of an array section in a clause. Update the elements in a loop, or \
         pack them into an array of their own",
    ),
    (
        "zero sized array section",
        "flang maps other elements in place of an empty array section. Drop it from the clause",
    ),
];

/// Returns true if flang has failed over `real(10)`, which it knows for AMD but not for NVIDIA.
/// The modules `ieee_arithmetic` and `ieee_exceptions` name it, and host code may use it.
pub fn lacks_kind(job: &Job, run: &Output) -> bool {
    let errors = String::from_utf8_lossy(&run.stderr);
    job.vendor() == Some(Vendor::Nvidia) && errors.contains("is not an enabled type")
}

/// Returns the mended IR, or nothing if the front end had better start from the source: because
/// there was nothing to mend, or to report its errors.
pub fn mended(job: &Job, as_amd: bool) -> Result<Option<NamedTempFile>> {
    let file = tempfile::Builder::new().suffix(".mlir").tempfile()?;
    let run = job.translating(as_amd, file.path()).output();
    let run = run.context("cannot start flang")?;
    if !run.status.success() {
        return match lacks_kind(job, &run) {
            true if !as_amd => mended(job, true),
            _ => Ok(None),
        };
    }
    let errors = String::from_utf8_lossy(&run.stderr);
    for (words, problem) in IGNORED_ERRORS {
        if let Some(report) = errors.lines().find(|it| it.contains(words)) {
            bail!("{}: {problem}", mends::line(report));
        }
    }

    let module = Operation::read(file.path())?;
    if !mends::all(module, job.vendor().is_some())? && !as_amd {
        return Ok(None);
    }
    if as_amd {
        let text = |flag| module.attribute(&format!("\"{}\"", job.value(flag)));
        module.set("llvm.target_triple", text("-triple"));
        module.set("fir.target_cpu", text("-target-cpu"));
        for name in ["fir.target_features", "dlti.dl_spec", "llvm.data_layout"] {
            module.unset(name);
        }
    }
    module.write(file.path())?;
    std::io::stderr().write_all(&run.stderr)?;
    Ok(Some(file))
}
