//! Measures the kernels: each program in `bitcode-tests/benches`, and its namesakes in `plain` and `native`.

use anyhow::{Context, Result, ensure};

use super::{Built, Measure, Outcome, Row, Runtime, Setting, Tools, folder, programs_in};
use crate::Arch;
use crate::suite::Program;

/// The problem size. The simulator runs each kernel at this size in a fraction of a second.
pub const SIZE: u64 = 1 << 16;

/// The threads of a team, in the settings with a fixed grid.
const THREADS: u64 = 256;

/// The kernel that is also measured with many teams, which shows the cost of folding their results.
pub const WIDE_KERNEL: &str = "dot";
const WIDE_TEAMS: u64 = 1024;

/// The kernel that has one team.
const NARROW_KERNEL: &str = "critical";

/// What follows a kernel's name in that of its Fortran form.
pub const IN_FORTRAN: &str = "_fortran";

pub fn all() -> Result<Vec<Program>> {
    let mut programs = programs_in("benches")?;
    programs.retain(|program| !program.is_fortran());
    Ok(programs)
}

/// Returns the kernels in Fortran. They are compared with their C forms alone.
pub fn in_fortran() -> Result<Vec<Program>> {
    let mut programs = programs_in("benches")?;
    programs.retain(Program::is_fortran);
    Ok(programs)
}

/// Returns the source that `runtime` has of a kernel.
pub fn source_for(runtime: Runtime, kernel: &Program) -> Option<Program> {
    if matches!(runtime, Runtime::Lanework | Runtime::Peer) {
        return Some(kernel.clone());
    }
    let source = folder(&runtime.to_string()).join(format!("{}.cpp", kernel.name));
    source.is_file().then(|| Program {
        name: kernel.name.clone(),
        sources: vec![source],
    })
}

/// Returns Lanework's row on its own grid. For a kernel in C there follow its rows on the fixed grids,
/// and those of the `rivals` that have the kernel.
pub fn measure(
    tools: Tools,
    kernel: &Program,
    arch: Arch,
    size: u64,
    rivals: &[Runtime],
) -> Result<Vec<Row>> {
    let mut jobs = vec![(Runtime::Lanework, &[Setting::Default][..])];
    if !kernel.is_fortran() {
        jobs.extend(
            [Runtime::Lanework]
                .iter()
                .chain(rivals)
                .map(|&it| (it, &Setting::FIXED[..])),
        );
    }
    let mut rows = Vec::new();
    for (runtime, settings) in jobs {
        let Some(program) = source_for(runtime, kernel) else {
            continue;
        };
        let has_fixed_grid = settings == Setting::FIXED;
        let built = Built::new(
            Tools {
                has_fixed_grid,
                ..tools
            },
            &program,
            arch,
            runtime,
        )?;
        let mut common = Row::new(&kernel.name, arch, settings[0], runtime);
        built
            .as_ref()
            .map(|it| fill_resources(&mut common, it))
            .transpose()?;
        for &setting in settings {
            let mut row = common.clone();
            row.setting = setting;
            row.status = match &built {
                Some(built) => fill_counts(&mut row, built, size)
                    .with_context(|| format!("cannot measure {} on {arch}", kernel.name))?,
                None => Outcome::DoesNotLink,
            };
            rows.push(row);
        }
    }
    Ok(rows)
}

fn fill_resources(row: &mut Row, built: &Built) -> Result<()> {
    let kernels = built.resources()?;
    ensure!(kernels.len() == 1, "a benchmark must have one kernel");
    for used in kernels.values() {
        row.set([
            (Measure::Registers, used.registers),
            (Measure::SharedBytes, used.shared_bytes),
            (Measure::StackBytes, used.stack_bytes),
            (Measure::CodeBytes, used.code_bytes),
        ]);
    }
    row.set(
        [Measure::HotLoop, Measure::HotLoopLoads]
            .into_iter()
            .zip(built.hot_loop()?.into_iter().flatten()),
    );
    Ok(())
}

fn fill_counts(row: &mut Row, built: &Built, size: u64) -> Result<Outcome> {
    let runtime = row.runtime;
    let on_grid = |size: u64, teams: u64| match built.run(&[size, teams, THREADS], &[])? {
        Ok(launch) if (launch.teams, launch.threads) != (teams, THREADS) => {
            ensure!(
                runtime == Runtime::Peer,
                "it ran {} teams of {} threads",
                launch.teams,
                launch.threads
            );
            Ok(Err(Outcome::OtherGrid))
        }
        launch => Ok(launch),
    };
    let teams = |wanted| {
        if row.kernel == NARROW_KERNEL {
            1
        } else {
            wanted
        }
    };
    let launch = match row.setting {
        Setting::Default => built.run(&[size], &[])?,
        Setting::Long => on_grid(4 * size, teams(16))?,
        Setting::Short => on_grid(size, teams(size / THREADS))?,
    };
    let launch = match launch {
        Ok(launch) => launch,
        Err(outcome) => return Ok(outcome),
    };
    if row.kernel == WIDE_KERNEL && row.setting == Setting::Short {
        match on_grid(WIDE_TEAMS * THREADS, WIDE_TEAMS)? {
            Ok(wide) => row.set([(Measure::BusiestWarp1024Teams, wide.busiest_warp)]),
            Err(outcome) => return Ok(outcome),
        }
    }
    row.set([
        (Measure::Teams, launch.teams),
        (Measure::Threads, launch.threads),
        (Measure::WarpInstructions, launch.warp_instructions),
        (Measure::BusiestWarp, launch.busiest_warp),
        (Measure::Barriers, launch.barriers),
        (Measure::Atomics, launch.atomics),
    ]);
    Ok(Outcome::Ok)
}
