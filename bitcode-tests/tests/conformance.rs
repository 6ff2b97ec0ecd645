//! Runs every self-checking program on the simulator of each architecture, under several schedules,
//! and on each GPU that the machine has.
//!
//! Optimized links are slow. So on the simulator a program is optimized for only one architecture,
//! unless `LANEWORK_FULL` is set or tests are picked by name.

use std::process::ExitCode;

use anyhow::Result;
use bitcode_tests::{Built, KIT, expect_ok};
use libtest_mimic::{Arguments, Trial};
use xtask::suite::{Build, Program};
use xtask::{Arch, Device};

fn check(program: &Program, build: Build, device: Device, seeds: u64) -> Result<()> {
    let built = Built::new(program, device.arch(), build.flags)?;
    if let Device::Gpu(_) = device {
        return expect_ok(&mut device.command(&KIT, &built.path()));
    }
    for seed in 0..seeds {
        expect_ok(KIT.schedule(device.arch(), seed).arg(built.path()))?;
    }
    Ok(())
}

/// A program's name decides for which architecture it is built at `-O2`.
fn is_usual(program: &Program, build: Build, arch: Arch) -> bool {
    let turn = program.name.bytes().map(usize::from).sum::<usize>() % Arch::SIMULATED.len();
    build != Build::O3 && (build != Build::O2 || Arch::SIMULATED[turn] == arch)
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
            for build in program.builds(device.arch()) {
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
