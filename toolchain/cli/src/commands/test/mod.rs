//! `lanework test`: runs folders of self-checking programs, each of which passes by exiting with 0.

mod results;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::results::{Outcome, Verdict};
use crate::process::Run;
use crate::{Arch, Device, Installation, Part, StandIn, Supply, is_fortran, is_source, say};

/// How much of the end of a program's or compiler's output is kept.
const KEPT_BYTES: u64 = 32 << 10;

#[derive(Clone, Copy, clap::Args)]
pub struct Seeds {
    /// How many of the simulator's schedules each program runs under
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    pub seeds: u32,
}

struct Program {
    name: String,
    sources: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[group(id = "programs", multiple = true, requires = "folders")]
pub struct Options {
    /// A GPU to compile for; may be repeated [default: this machine's, else sm_90]
    #[arg(long)]
    arch: Vec<Arch>,
    /// Use the simulator even if there is a GPU
    #[arg(long)]
    sim: bool,
    /// An option for the simulator, as in --sim-option=--devices=2; may be repeated. Implies --sim
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sim_option: Vec<OsString>,
    /// How many programs to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Seconds for each compilation and each run
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    time_limit: NonZero<u32>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Flags for the compiler, which override the defaults of -O2 and LTO
    #[arg(last = true, value_name = "COMPILER_FLAGS")]
    flags: Vec<OsString>,
}

pub fn test(
    folders: &[PathBuf],
    only: Option<&str>,
    Seeds { seeds }: Seeds,
    options: &Options,
    supply: &dyn Supply,
) -> Result<()> {
    let only = only.unwrap_or_default();
    let mut programs = Vec::new();
    for folder in folders {
        let found = find(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        ensure!(
            !found.is_empty(),
            "{} holds no source file",
            folder.display()
        );
        programs.extend(found);
    }
    programs.retain(|program| program.name.contains(only));
    ensure!(!programs.is_empty(), "no program's path holds `{only}`");
    if let Some(file) = &options.junit {
        // Better now than after the last program.
        let opened = File::options().create(true).append(true).open(file);
        opened.with_context(|| format!("cannot write {}", file.display()))?;
    }

    let runner = Runner::prepare(options, seeds, supply)?;
    let mut sources = programs.iter().flat_map(|program| &program.sources);
    if sources.any(|source| is_fortran(source)) {
        supply.provide(&runner.kit, Part::Fortran)?;
    }
    let jobs: Vec<_> = (runner.devices.iter())
        .flat_map(|&device| programs.iter().map(move |program| (program, device)))
        .collect();
    let progress = ProgressBar::new(jobs.len() as u64);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.map_or(0, NonZero::get));
    let outcomes = threads.build()?.install(|| {
        let outcomes = jobs.par_iter().with_max_len(1).map(|&(program, device)| {
            let outcome = runner.test(program, device)?;
            progress.suspend(|| println!("{outcome}"));
            progress.inc(1);
            Ok(outcome)
        });
        outcomes.collect::<Result<Vec<_>>>()
    })?;
    progress.finish_and_clear();

    println!("\n{}", results::summary(&runner.devices, &outcomes));
    if let Some(file) = &options.junit {
        fs::write(file, results::junit(&runner.devices, &outcomes)?)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let failures = outcomes.iter().filter(|o| o.verdict != Verdict::Passed);
    let failures = failures.count();
    ensure!(failures == 0, "{failures} of {} failed", outcomes.len());
    Ok(())
}

/// Each source file is a program, but those of a folder that has one called `main` form one.
fn find(top: &Path) -> Result<Vec<Program>> {
    let mut programs: Vec<Program> = Vec::new();
    let mut sources = Vec::new();
    for entry in WalkDir::new(top).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && is_source(entry.path()) {
            sources.push(entry.into_path());
        }
    }
    let mains = sources.iter().filter(|source| {
        source.as_path() != top && source.file_stem().is_some_and(|stem| stem == "main")
    });
    let wholes: Vec<_> = mains.filter_map(|main| main.parent()).collect();
    for source in &sources {
        let whole = source.parent().filter(|folder| wholes.contains(folder));
        let name = whole.unwrap_or(source).display().to_string();
        match programs.iter_mut().find(|program| program.name == name) {
            Some(program) => program.sources.push(source.clone()),
            None => programs.push(Program {
                name,
                sources: vec![source.clone()],
            }),
        }
    }
    // It may use the Fortran modules of the others, which must then be compiled first.
    for program in &mut programs {
        let is_main = |source: &PathBuf| source.file_stem().is_some_and(|stem| stem == "main");
        program.sources.sort_by_key(is_main);
    }
    Ok(programs)
}

struct Runner<'a> {
    options: &'a Options,
    seeds: u32,
    kit: Installation,
    peer: Option<Box<dyn StandIn>>,
    devices: Vec<Device>,
}

impl<'a> Runner<'a> {
    fn prepare(options: &'a Options, seeds: u32, supply: &dyn Supply) -> Result<Self> {
        let kit = supply.kit()?;
        let mut wanted: Vec<_> = options.arch.iter().copied().map(Some).collect();
        if wanted.is_empty() {
            wanted.push(None);
        }
        let mut devices = Vec::new();
        for arch in wanted {
            let device = Device::choose(
                &kit.llvm,
                arch,
                options.sim || !options.sim_option.is_empty(),
            );
            if devices.contains(&device) {
                continue;
            }
            supply.provide(&kit, Part::Target(device.arch().target))?;
            if let Device::Simulator { arch, .. } = device {
                supply.provide(&kit, Part::Simulator)?;
                let mut trial = kit.schedule(arch, 0);
                let trial = trial.args(&options.sim_option).arg("true").read();
                trial.with_context(|| format!("the simulator cannot stand in for {arch}"))?;
            }
            say!("testing on {device}");
            devices.push(device);
        }
        let targets: Vec<_> = devices.iter().map(|device| device.arch().target).collect();
        Ok(Self {
            peer: supply.stand_in(&targets)?,
            options,
            seeds,
            kit,
            devices,
        })
    }

    fn test(&self, program: &Program, device: Device) -> Result<Outcome> {
        let (scratch, start) = (tempfile::tempdir()?, Instant::now());
        let (verdict, output) = self.judge(program, device, scratch.path())?;
        Ok(Outcome {
            name: program.name.clone(),
            device,
            verdict,
            output,
            time: start.elapsed(),
        })
    }

    fn judge(
        &self,
        program: &Program,
        device: Device,
        scratch: &Path,
    ) -> Result<(Verdict, String)> {
        let (arch, binary) = (device.arch(), scratch.join("program"));
        let (sources, flags) = (&program.sources, &self.options.flags);
        let mut compiler = match &self.peer {
            None => self.kit.compile(arch, sources, flags, &binary),
            Some(peer) => {
                let mut clang = peer.compile(arch, sources, &binary);
                clang.args(["-O2", "-lstdc++"]).args(flags);
                clang
            }
        };
        // A compiler that crashes or is stopped leaves its temporary files behind.
        let (status, output) = self.limited(compiler.env("TMPDIR", scratch))?;
        match status {
            None => return Ok((Verdict::TimeOut, output + "the compiler was stopped\n")),
            Some(status) if !status.success() => return Ok((Verdict::of_build(&output), output)),
            Some(_) => ensure!(
                binary.exists(),
                "the flags must let the compiler link a program (no -c, -S or -E)"
            ),
        }

        let mut last = String::new();
        for seed in 0..self.seeds {
            let (status, output) = self.limited(&self.command(device, seed, &binary))?;
            let Some(status) = status else {
                return Ok((Verdict::TimeOut, output + "the program was stopped\n"));
            };
            if !status.success() {
                let verdict = Verdict::of_run(status, &output);
                let schedule = match device {
                    Device::Gpu(_) => String::new(),
                    Device::Simulator { .. } => format!(", under seed {seed}"),
                };
                return Ok((verdict, format!("{output}{status}{schedule}\n")));
            }
            last = output;
        }
        Ok((Verdict::Passed, last))
    }

    fn command(&self, device: Device, seed: u32, binary: &Path) -> Command {
        let mut command = match device {
            Device::Gpu(_) => device.command(&self.kit, binary),
            Device::Simulator { arch, .. } => {
                let mut simulator = self.kit.schedule(arch, seed.into());
                simulator.args(self.peer.is_some().then_some("--no-checks"));
                simulator.args(&self.options.sim_option).arg(binary);
                simulator
            }
        };
        if let Some(peer) = &self.peer {
            command.env("LD_LIBRARY_PATH", peer.library_path());
        }
        command.current_dir(binary.with_file_name(""));
        command
    }

    /// Returns the status, or `None` at the time limit, and the end of both output streams.
    fn limited(&self, command: &Command) -> Result<(Option<ExitStatus>, String)> {
        let seconds = self.options.time_limit.get();
        // `timeout` ends the command's children too, such as a linker that hangs.
        let mut timeout = Command::new("timeout");
        timeout.args(["--signal=KILL", &seconds.to_string()]);
        timeout.arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => timeout.env(name, value),
                None => timeout.env_remove(name),
            };
        }
        if let Some(folder) = command.get_current_dir() {
            timeout.current_dir(folder);
        }
        let (mut log, start) = (tempfile::tempfile()?, Instant::now());
        timeout.stdout(log.try_clone()?).stderr(log.try_clone()?);
        let status = timeout.stdin(Stdio::null()).status();
        let status = status.context("cannot start `timeout`")?;
        let in_time =
            status.code().is_some() || start.elapsed() < Duration::from_secs(seconds.into());

        let (length, mut bytes) = (log.metadata()?.len(), Vec::new());
        log.seek(SeekFrom::Start(length.saturating_sub(KEPT_BYTES)))?;
        log.take(KEPT_BYTES).read_to_end(&mut bytes)?;
        if bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b'\n');
        }
        let output = String::from_utf8_lossy(&bytes).into_owned();
        Ok((in_time.then_some(status), output))
    }
}
