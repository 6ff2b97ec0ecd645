//! clang 22, with the LLVM tools and host libraries of the same installation.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::process::Run;

const MAJOR: u32 = 22;

/// A file of the installation, and the Debian package that holds it.
pub type Part = (&'static str, &'static str);

pub const PARTS: [Part; 6] = [
    ("bin/clang", "clang-22"),
    ("bin/clang-linker-wrapper", "clang-tools-22"),
    ("bin/ld.lld", "lld-22"),
    ("bin/opt", "llvm-22"),
    ("lib/libomp.so", "libomp-22-dev"),
    ("lib/libomptarget.so", "liboffload-22-dev"),
];

#[derive(Clone)]
pub struct Llvm {
    prefix: PathBuf,
}

impl Llvm {
    pub const FLANG: Part = ("bin/flang", "flang-22");

    pub fn installed() -> Result<Self> {
        let llvm = Self::of_clang(default_clang)?;
        llvm.check(&PARTS)?;
        Ok(llvm)
    }

    /// Takes the clang that `LANEWORK_CLANG` names, or else the `default`.
    pub fn of_clang(default: impl FnOnce() -> Result<PathBuf>) -> Result<Self> {
        let clang = match std::env::var_os("LANEWORK_CLANG") {
            Some(name) => which::which(&name).with_context(|| {
                format!("LANEWORK_CLANG is {name:?}, which is no program: correct it or unset it")
            })?,
            None => default()?,
        };
        check_version(&clang)?;
        // The program may be a link or a wrapper, so ask it where `lib/clang/22` is.
        let resources = Command::new(&clang).arg("-print-resource-dir").read()?;
        let prefix = Path::new(resources.trim_end()).ancestors().nth(3);
        Ok(Self {
            prefix: prefix.context("clang gave no resource folder")?.to_owned(),
        })
    }

    /// Fails, with the cure, unless the installation has these parts.
    pub fn check(&self, parts: &[Part]) -> Result<()> {
        let (files, packages) = self.missing(parts);
        let Some(file) = files.first() else {
            return Ok(());
        };
        let (file, packages) = (self.path(file), packages.join(" "));
        bail!(
            "{} is missing: install it (on Debian: {packages})",
            file.display()
        )
    }

    /// Returns the files that are missing, and their packages.
    pub fn missing(&self, parts: &[Part]) -> (Vec<&'static str>, Vec<&'static str>) {
        let missing = parts.iter().filter(|(file, _)| !self.path(file).exists());
        missing.copied().unzip()
    }

    /// Returns the path of a file in the installation.
    pub fn path(&self, file: &str) -> PathBuf {
        self.prefix.join(file)
    }

    /// Returns a command that runs one of the installation's programs.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.path("bin").join(name))
    }
}

pub fn default_clang() -> Result<PathBuf> {
    let mut problem = "clang 22 is missing".to_owned();
    for clang in ["clang-22", "clang"]
        .into_iter()
        .filter_map(|name| which::which(name).ok())
    {
        match check_version(&clang) {
            Ok(()) => return Ok(clang),
            Err(error) => problem = error.to_string(),
        }
    }
    bail!(
        "{problem}\ninstall LLVM 22 with its offload library (on Debian: {}), \
         and put clang-22 on PATH or name it in LANEWORK_CLANG",
        PARTS.map(|(_, package)| package).join(" ")
    )
}

fn check_version(clang: &Path) -> Result<()> {
    let version = Command::new(clang).arg("-dumpversion").read()?;
    let (clang, version) = (clang.display(), version.trim());
    let major: u32 = version
        .split('.')
        .next()
        .unwrap_or_default()
        .parse()
        .with_context(|| {
            format!("{clang} does not seem to be clang: set LANEWORK_CLANG to clang {MAJOR}")
        })?;
    let reason = if major < MAJOR {
        "is older than the runtime's bitcode, and can neither read it nor load the plugin"
    } else {
        "calls the runtime in another way and cannot load the plugin"
    };
    ensure!(
        major == MAJOR,
        "{clang} is version {version}, which {reason}: set LANEWORK_CLANG to clang {MAJOR}"
    );
    Ok(())
}
