//! The command line that the driver has made for its front end.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// The actions that make code.
const ACTIONS: [&str; 4] = ["-S", "-emit-llvm", "-emit-llvm-bc", "-emit-obj"];

/// Our own flag, after `-Xflang`. NVIDIA's code then stays PTX, as flang would have it.
const NO_LTO: &str = "-fno-offload-lto";

/// A kind of debug information that flang warns of, and that the plugin completes.
pub const LINES_ALONE: &str = "line-directives-only";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
}

pub struct Job {
    flang: PathBuf,
    arguments: Vec<OsString>,
    wants_lto: bool,
}

impl Job {
    pub fn new(mut arguments: Vec<OsString>) -> Result<Self> {
        let resources = value_in(&arguments, "-resource-dir");
        let prefix = resources.and_then(|folder| Path::new(folder).ancestors().nth(3));
        let flang = prefix
            .context("this program is for flang's driver to run: see flang.cfg")?
            .join("bin/flang");
        let wants_lto = !arguments.iter().any(|argument| argument == NO_LTO);
        arguments.retain(|argument| argument != NO_LTO);
        Ok(Self {
            flang,
            arguments,
            wants_lto,
        })
    }

    fn action(&self) -> Option<&'static str> {
        let is_given = |action: &&str| self.arguments.iter().any(|argument| argument == action);
        ACTIONS.into_iter().find(is_given)
    }

    /// Returns whose GPU the job makes code for, if it makes any.
    pub fn vendor(&self) -> Option<Vendor> {
        self.action()?;
        let triple = value_in(&self.arguments, "-triple")?.to_str()?;
        match triple.split('-').next()? {
            "nvptx64" => Some(Vendor::Nvidia),
            "amdgcn" => Some(Vendor::Amd),
            _ => None,
        }
    }

    fn has(&self, start: &str) -> bool {
        let mut all = self.arguments.iter();
        all.any(|it| it.as_encoded_bytes().starts_with(start.as_bytes()))
    }

    /// Returns true if the job makes either side's code from a source that may have a kernel.
    pub fn may_offload(&self) -> bool {
        let is_offloading = self.vendor().is_some() || self.has("--offload-targets=");
        let mentions_device = || {
            let source = self.arguments.last().and_then(|it| std::fs::read(it).ok());
            source.is_some_and(|text| {
                let text = String::from_utf8_lossy(&text).to_ascii_lowercase();
                text.contains("include") || text.contains("$omp") && text.contains("target")
            })
        };
        is_offloading
            && self.action().is_some()
            && self.reads_fortran()
            && (self.has("-fdo-concurrent-to-openmp=device") || mentions_device())
    }

    pub fn value(&self, flag: &str) -> String {
        let value = value_in(&self.arguments, flag).unwrap_or_default();
        value.to_string_lossy().into()
    }

    /// With `-save-temps`, a later job reads the IR that an earlier one has mended.
    pub fn reads_fortran(&self) -> bool {
        value_in(&self.arguments, "-x").is_none_or(|language| language != "ir")
    }

    pub fn unchanged(&self) -> Command {
        let mut flang = Command::new(&self.flang);
        flang.args(&self.arguments);
        flang
    }

    /// Returns the command without its action, and without these flags and their values.
    fn without(&self, flags: &[&str]) -> Command {
        let mut flang = Command::new(&self.flang);
        let mut rest = &self.arguments[..];
        while let [argument, after @ ..] = rest {
            let is_among = |list: &[&str]| list.iter().any(|flag| argument == flag);
            // Unless a toolkit is on `PATH`, the driver asks for a PTX too old for any GPU.
            let is_ptx = argument == "-target-feature"
                && (after.first()).is_some_and(|it| it.as_encoded_bytes().starts_with(b"+ptx"));
            let skipped = match () {
                // The input follows its language.
                _ if argument == "-x" && is_among(flags) => 3,
                _ if is_ptx || is_among(flags) => 2,
                _ => {
                    flang.args((!is_among(&ACTIONS)).then_some(argument));
                    1
                }
            };
            rest = rest.get(skipped..).unwrap_or_default();
        }
        flang
    }

    /// Returns the command that writes the source to `output` as flang's own IR. With `as_amd`, the
    /// front end takes the GPU for one of AMD's.
    pub fn translating(&self, as_amd: bool, output: &Path) -> Command {
        let mut flang;
        if as_amd {
            flang = self.without(&["-o", "-triple", "-target-cpu", "-target-feature"]);
            flang.args(["-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx90a"]);
        } else {
            flang = self.without(&["-o"]);
        }
        for form in ["op-generic", "debuginfo", "local-scope"] {
            flang.arg("-mmlir").arg(format!("--mlir-print-{form}"));
        }
        flang.args(["-emit-hlfir", "-o"]).arg(output);
        flang
    }

    /// As `without`, and reading flang's own IR in place of the source if there is any.
    fn reading(&self, translated: Option<&Path>, flags: &[&str]) -> Command {
        let Some(input) = translated else {
            return self.without(flags);
        };
        let mut flang = self.without(&[flags, &["-x"]].concat());
        flang.args(["-x", "mlir"]).arg(input);
        flang
    }

    /// Returns the command that makes the host's code from flang's own IR.
    pub fn for_host(&self, translated: &Path) -> Command {
        let mut flang = self.reading(Some(translated), &[]);
        flang.args(self.action());
        flang
    }

    /// Returns the command that writes to `output` LLVM's IR that only the plugin has changed.
    pub fn lowering(&self, vendor: Vendor, translated: Option<&Path>, output: &Path) -> Command {
        let mut flang = self.reading(translated, &["-o", "-mlink-builtin-bitcode"]);
        flang
            .args(["-emit-llvm-bc", "-flto=full", "-o"])
            .arg(output);
        flang.args(["-mllvm", "-opt-bisect-limit=0"]);
        flang.args(["-mllvm", "-opt-bisect-verbose=0"]);
        if vendor == Vendor::Nvidia {
            // flang has no calling convention for complex numbers there. Without this step, they
            // and strings are passed as the pairs that they are.
            flang.args(["-mllvm", "-disable-target-rewrite"]);
            flang.args(["-complex-range=improved", "-mllvm", "-force-mlir-complex"]);
            // `ptxas` optimizes no code that has more debug information than its lines.
            if self.has("-debug-info-kind=") && self.has("-O") && !self.has("-O0") {
                flang.arg(format!("-debug-info-kind={LINES_ALONE}"));
            }
        }
        flang
    }

    /// Returns the command that makes the job's output, from the IR in `input` if there is one.
    pub fn finishing(&self, vendor: Vendor, input: Option<&Path>) -> Result<Command> {
        let mut flang = self.without(if input.is_some() { &["-x"] } else { &[] });
        if let Some(input) = input {
            flang.args(["-x", "ir"]).arg(input);
        }
        if vendor == Vendor::Nvidia {
            let libdevice = "../../vendor/cuda/nvvm/libdevice/libdevice.10.bc";
            let libdevice = std::env::current_exe()?.with_file_name(libdevice);
            flang.arg("-mlink-builtin-bitcode").arg(libdevice);
        }
        match self.action().unwrap_or_default() {
            // Our `ptxas` passes bitcode on, and the link can then inline the runtime.
            "-S" if vendor == Vendor::Nvidia && self.wants_lto => {
                flang.args(["-emit-llvm-bc", "-flto=full"])
            }
            action @ ("-S" | "-emit-obj") => flang.arg(action),
            action => flang.args([action, "-flto=full"]),
        };
        Ok(flang)
    }
}

fn value_in<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a OsStr> {
    let pair = arguments.windows(2).find(|pair| pair[0] == flag)?;
    Some(&pair[1])
}
