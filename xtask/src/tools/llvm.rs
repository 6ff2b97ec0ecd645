//! clang 22 and its LLVM, with what a machine lacks of them installed.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lanework_cli::llvm::{PARTS, Part, default_clang};

use super::apt;
use crate::files;
use crate::process::Run;

#[derive(Clone)]
pub struct Llvm(pub(crate) lanework_cli::Llvm);

impl Deref for Llvm {
    type Target = lanework_cli::Llvm;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Llvm {
    /// What the plugin is compiled against. An installation of Lanework does not need it.
    pub const HEADERS: Part = ("include/llvm/Plugins/PassPlugin.h", "llvm-22-dev");
    pub const CLANG_HEADERS: Part = ("include/clang/AST/StmtOpenMP.h", "libclang-22-dev");

    pub fn find() -> Result<Self> {
        let llvm = Self(lanework_cli::Llvm::of_clang(|| {
            default_clang().or_else(|problem| {
                apt::install(&PARTS.map(|(_, package)| package)).context(problem)?;
                Ok(which::which("clang-22")?)
            })
        })?);
        llvm.require(&PARTS)?;
        Ok(llvm)
    }

    /// Makes sure that the installation has these parts.
    pub fn require(&self, parts: &[Part]) -> Result<()> {
        let Err(problem) = self.check(parts) else {
            return Ok(());
        };
        ensure!(
            self.path("bin") == Path::new("/usr/lib/llvm-22/bin"),
            problem
        );
        apt::install(&self.missing(parts).1).context(problem)?;
        self.check(parts)
    }

    /// Makes `path` an archive of `members`, with an index and no times or owners.
    pub fn archive(&self, path: &Path, members: &[PathBuf]) -> Result<()> {
        files::replace(path, |new| {
            let mut archiver = self.tool("llvm-ar");
            archiver.arg("rcsD").arg(new).args(members).read().map(drop)
        })
    }
}
