//! Runs every self-checking program on the simulator, under several schedules, and on each GPU that
//! the machine has.
//!
//! The simulator runs one level of each program on each architecture, unless `LANEWORK_FULL` is set or tests are picked by name.

use std::process::ExitCode;

use anyhow::Result;
use bitcode_tests::{Built, KIT, expect_ok};
use libtest_mimic::{Arguments, Trial};
use xtask::bitcode::Variant;
use xtask::suite::{Build, Program};
use xtask::{Arch, Device};

const CHECKED: Build = Build {
    name: "checked",
    ..Build::O2
};

/// `library.rs` tests what happens without it.
const CANCELLATION: [(&str, &str); 1] = [("OMP_CANCELLATION", "true")];

fn check(program: &Program, build: Build, device: Device, seeds: u64) -> Result<()> {
    let variant = match build {
        CHECKED => Variant::Checked,
        _ => Variant::Normal,
    };
    let built = Built::with(variant, program, device.arch(), build.flags)?;
    if let Device::Gpu(_) = device {
        return expect_ok(device.command(&KIT, &built.path()).envs(CANCELLATION));
    }
    for seed in 0..seeds {
        expect_ok(
            KIT.schedule(device.arch(), seed)
                .arg(built.path())
                .envs(CANCELLATION),
        )?;
    }
    Ok(())
}

/// Programs that take half a minute to link for AMD if they are optimized.
const SLOW_TO_LINK: [&str; 8] = [
    "cancellation",
    "fortran_constructs",
    "fortran_formats",
    "fortran_intrinsics",
    "fortran_statements",
    "nested_divergent",
    "team_sizes",
    "thread_data",
];

/// Programs that run many times longer if they are not optimized.
const SLOW_TO_RUN: [&str; 11] = [
    "allocators",
    "combined_lastprivate",
    "dot",
    "dynamic",
    "heap_reuse",
    "reduce_items",
    "reduce_partial_warp",
    "static_loops",
    "statistics",
    "task_large_team",
    "triad",
];

/// Each architecture has one level, which the program's name decides. One in eight programs is
/// also checked, on one architecture. Builds without LTO are always made.
fn is_usual(program: &Program, build: Build, arch: Arch) -> bool {
    let (name, all) = (program.name.as_str(), Arch::SIMULATED);
    let turn = name.bytes().map(usize::from).sum::<usize>();
    let place = all.iter().position(|&known| known == arch).unwrap_or(0);
    let is_optimized = if SLOW_TO_LINK.contains(&name) {
        arch == Arch::SM_90
    } else {
        SLOW_TO_RUN.contains(&name) || (turn + place) % 2 == 0
    };
    match build {
        Build::O2 => is_optimized,
        Build::DEBUG => !is_optimized,
        CHECKED => turn % (8 * all.len()) == 8 * place && !SLOW_TO_LINK.contains(&name),
        _ => [Build::NO_LTO, Build::DEBUG_NO_LTO].contains(&build),
    }
}

fn main() -> Result<ExitCode> {
    let seeds = std::env::var("LANEWORK_SEEDS").map_or(Ok(2), |seeds| seeds.parse())?;
    let arguments = Arguments::from_args();
    let is_full = std::env::var_os("LANEWORK_FULL").is_some() || arguments.filter.is_some();
    let simulators = Arch::SIMULATED.map(|arch| Device::Simulator { arch, seed: None });
    let gpus = Device::gpus(&KIT.llvm).into_iter().map(Device::Gpu);

    let mut trials = Vec::new();
    for device in gpus.chain(simulators) {
        let place = if let Device::Gpu(_) = device {
            "gpu"
        } else {
            "simulator"
        };
        for program in Program::all()? {
            for build in program.builds(device.arch()).into_iter().chain([CHECKED]) {
                if !(is_full || place == "gpu" || is_usual(&program, build, device.arch())) {
                    continue;
                }
                let name = format!(
                    "{}::{}::{}::{place}",
                    program.name,
                    device.arch(),
                    build.name
                );
                let program = program.clone();
                trials.push(Trial::test(name, move || {
                    check(&program, build, device, seeds).map_err(|e| format!("{e:#}").into())
                }));
            }
        }
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}
