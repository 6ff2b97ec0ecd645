//! Measures the kernels: each program in `bitcode-tests/benches`, and its namesake in `native`.

use anyhow::{Context, Result, ensure};

use super::{Built, Launch, Measure, Outcome, Row, Runtime, Tools, folder, programs_in};
use crate::Arch;
use crate::suite::Program;

/// The problem size. The simulator runs each kernel at this size in a fraction of a second.
pub const SIZE: u64 = 1 << 16;

/// The kernel that is also measured with many teams, which shows the cost of folding their results.
const WIDE_KERNEL: &str = "dot";
const WIDE_SIZE: u64 = 1 << 18;
const WIDE_TEAMS: u64 = 1024;

/// The first lowers NVIDIA's default. The second raises AMD's, for the simulator's 4 compute units.
const WIDE_SETTINGS: [(&str, &str); 2] = [
    ("OMP_NUM_TEAMS", "1024"),
    ("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", "256"),
];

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

/// Returns the native form of a kernel, if it has one.
pub fn native(kernel: &Program) -> Option<Program> {
    let source = folder("native").join(format!("{}.cpp", kernel.name));
    source.is_file().then(|| Program {
        name: kernel.name.clone(),
        sources: vec![source],
    })
}

/// Returns Lanework's row, and then those of the `rivals` that have the kernel, all on one grid.
pub fn measure(
    tools: Tools,
    kernel: &Program,
    arch: Arch,
    size: u64,
    rivals: &[Runtime],
) -> Result<Vec<Row>> {
    let mut grids = Grids::default();
    let mut rows = Vec::new();
    for &runtime in [Runtime::Lanework].iter().chain(rivals) {
        let program = match runtime {
            Runtime::Native => native(kernel),
            _ => Some(kernel.clone()),
        };
        let Some(program) = program else { continue };
        let mut row = Row::new(&kernel.name, arch, runtime);
        row.status = match Built::new(tools, &program, arch, runtime)? {
            Some(built) => fill(&mut row, &built, size, &mut grids)
                .with_context(|| format!("cannot measure {} on {arch}", kernel.name))?,
            None => Outcome::DoesNotLink,
        };
        rows.push(row);
    }
    Ok(rows)
}

/// The teams and threads that libomptarget chose for Lanework, in each launch.
#[derive(Default)]
struct Grids {
    main: Option<(u64, u64)>,
    wide: Option<(u64, u64)>,
}

fn fill(row: &mut Row, built: &Built, size: u64, grids: &mut Grids) -> Result<Outcome> {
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
    let launch = match launch_on(&mut grids.main, built, row.runtime, size, &[])? {
        Ok(launch) => launch,
        Err(outcome) => return Ok(outcome),
    };
    if row.kernel == WIDE_KERNEL {
        let wide = launch_on(
            &mut grids.wide,
            built,
            row.runtime,
            WIDE_SIZE,
            &WIDE_SETTINGS,
        )?;
        let wide = match wide {
            Ok(launch) => launch,
            Err(outcome) => return Ok(outcome),
        };
        ensure!(wide.teams == WIDE_TEAMS, "it ran {} teams", wide.teams);
        row.set([(Measure::BusiestWarp1024Teams, wide.busiest_warp)]);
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

/// Runs the program. The first launch sets `grid`, and every later one must have it too.
fn launch_on(
    grid: &mut Option<(u64, u64)>,
    built: &Built,
    runtime: Runtime,
    size: u64,
    settings: &[(&str, &str)],
) -> Result<Result<Launch, Outcome>> {
    let launch = match (runtime, *grid) {
        (Runtime::Native, Some((teams, threads))) => {
            built.run(&[size, teams, threads], settings)?
        }
        _ => built.run(&[size], settings)?,
    };
    if let Ok(Launch { teams, threads, .. }) = launch {
        let (all_teams, all_threads) = *grid.get_or_insert((teams, threads));
        ensure!(
            (teams, threads) == (all_teams, all_threads),
            "the grids differ: {all_teams} teams of {all_threads} threads for lanework, \
             and {teams} of {threads} for {runtime}"
        );
    }
    Ok(launch)
}
