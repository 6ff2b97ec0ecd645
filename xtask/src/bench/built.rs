//! Builds a program for one of the runtimes, and runs it on the simulator.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::resources::{self, Kernels};
use super::{Outcome, Runtime, hot_loop};
use crate::process::Run;
use crate::suite::Program;
use crate::tools::Peer;
use crate::{Arch, Kit, Target, say};

/// For kernels with no runtime: locals stay in the thread, and the host gets no copy to run.
const BARE: &[&str] = &[
    "-fopenmp-extensions",
    "-fopenmp-cuda-mode",
    "-fopenmp-offload-mandatory",
];

/// The prefixes of the variables that could change a launch.
const SETTINGS: [&str; 2] = ["OMP_", "LIBOMPTARGET_"];

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub kit: &'a Kit,
    /// None if the peer is not to be built.
    pub peer: Option<&'a Peer>,
    /// The flag that sets how hard the compilers optimize.
    pub level: &'a str,
    /// The kernels take their teams from an argument, and have 256 threads.
    pub has_fixed_grid: bool,
    /// NVIDIA's disassembler. Without it, hot loops are not measured.
    pub nvdisasm: Option<&'a Path>,
}

impl<'a> Tools<'a> {
    pub fn new(kit: &'a Kit, peer: Option<&'a Peer>) -> Self {
        Self {
            kit,
            peer,
            level: "-O3",
            has_fixed_grid: false,
            nvdisasm: None,
        }
    }
}

/// The simulator's counters for one launch.
#[derive(Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub teams: u64,
    pub threads: u64,
    pub warp_instructions: u64,
    pub busiest_warp: u64,
    pub barriers: u64,
    pub atomics: u64,
}

/// A program in a folder of its own, with the linker's intermediate files.
pub struct Built<'a> {
    tools: Tools<'a>,
    name: String,
    arch: Arch,
    runtime: Runtime,
    folder: TempDir,
}

impl<'a> Built<'a> {
    /// Returns `None` if the peer lacks a function that the program needs.
    pub fn new(
        tools: Tools<'a>,
        program: &Program,
        arch: Arch,
        runtime: Runtime,
    ) -> Result<Option<Self>> {
        let built = Self {
            tools,
            name: format!("{} ({runtime}, {arch})", program.name),
            arch,
            runtime,
            folder: tempfile::tempdir()?,
        };
        let mut flags = vec![tools.level, "-Wl,--save-temps"];
        flags.extend(tools.has_fixed_grid.then_some("-DFIXED_GRID"));
        if runtime != Runtime::Peer {
            if runtime != Runtime::Lanework {
                flags.extend(BARE);
            }
            program.compile(tools.kit, arch, &flags, &built.path())?;
            return Ok(Some(built));
        }
        let peer = tools.peer.context("the peer was not prepared")?;
        let mut clang = peer.compile(arch, &program.sources, &built.path());
        let folder = built.folder.path();
        // A link that fails leaves its temporary files behind.
        clang.args(flags).current_dir(folder).env("TMPDIR", folder);
        let output = clang.capture()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            Ok(Some(built))
        } else if errors.contains("Undefined reference") || errors.contains("undefined symbol") {
            Ok(None)
        } else {
            bail!("cannot compile {}:\n{errors}", built.name)
        }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    fn temporary(&self, ending: &str) -> Result<PathBuf> {
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.to_string_lossy().ends_with(ending) {
                return Ok(path);
            }
        }
        bail!("the link of {} left no *{ending}", self.name)
    }

    pub fn resources(&self) -> Result<Kernels> {
        let (kit, arch) = (self.tools.kit, self.arch);
        match arch.target {
            Target::Nvptx => resources::of_ptx(kit, arch, &self.temporary(&format!("{arch}.s"))?),
            Target::Amdgcn => resources::of_code_object(kit, &self.temporary(".img")?),
        }
    }

    /// Returns the instructions and loads in the hot loop of the program's one kernel, if it has one and that is wanted.
    pub fn hot_loop(&self) -> Result<Option<[u64; 2]>> {
        let (kit, Some(nvdisasm)) = (self.tools.kit, self.tools.nvdisasm) else {
            return Ok(None);
        };
        match self.arch.target {
            Target::Nvptx => hot_loop::of_cubin(nvdisasm, &self.temporary(".img")?),
            Target::Amdgcn => hot_loop::of_code_object(kit, &self.temporary(".img")?),
        }
    }

    fn simulator(&self, counters: &Path) -> Command {
        let mut simulator = Command::new(self.tools.kit.simulator());
        simulator.args(["--arch", self.arch.name, "--counters"]);
        simulator.arg(counters);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if SETTINGS.iter().any(|prefix| text.starts_with(prefix)) {
                simulator.env_remove(&name);
            }
        }
        if let (Runtime::Peer, Some(peer)) = (self.runtime, self.tools.peer) {
            simulator.arg("--no-checks");
            simulator.env("LD_LIBRARY_PATH", peer.library_path());
        }
        simulator
    }

    /// Runs the program, which must make one launch. Only the peer may get it wrong.
    pub fn run(
        &self,
        arguments: &[u64],
        settings: &[(&str, &str)],
    ) -> Result<Result<Launch, Outcome>> {
        let counters = self.folder.path().join("counters");
        let output = self
            .simulator(&counters)
            .envs(settings.iter().copied())
            .arg(self.path())
            .args(arguments.iter().map(u64::to_string))
            .capture()?;
        let [out, errors] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
        if !output.status.success() || out != "ok\n" {
            // A gap in the simulator, or a program that never starts, is no fault of the peer's.
            let is_fault = out.starts_with("got ")
                || errors.contains("\n  in kernel ") && !errors.contains("unsupported");
            ensure!(
                self.runtime == Runtime::Peer && is_fault,
                "{} failed ({}):\n{out}{errors}",
                self.name,
                output.status
            );
            let reason = out.lines().chain(errors.lines()).next().unwrap_or_default();
            say!("{} is wrong: {reason}", self.name);
            return Ok(Err(Outcome::Wrong));
        }
        let launch = serde_json::from_reader(File::open(counters)?);
        let launch = launch.with_context(|| format!("{} must launch one kernel", self.name))?;
        Ok(Ok(launch))
    }
}
