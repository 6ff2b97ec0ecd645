//! Runs every self-checking program at each optimization level: on the simulator of each
//! architecture, under several schedules, and on each GPU that the machine has. On the simulator
//! only the benchmarks run at `-O3`, unless `LANEWORK_O3` is set.

use std::process::ExitCode;

use anyhow::Result;
use bitcode_tests::{Built, KIT, expect_ok};
use libtest_mimic::{Arguments, Trial};
use xtask::suite::{Build, Program};
use xtask::{Arch, Device, root};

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

fn main() -> Result<ExitCode> {
    let seeds = std::env::var("LANEWORK_SEEDS").map_or(Ok(2), |seeds| seeds.parse())?;
    let wants_o3 = std::env::var_os("LANEWORK_O3").is_some();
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
            let is_benchmark = program.sources[0].starts_with(root().join("bitcode-tests/benches"));
            for build in program.builds(device.arch()) {
                if build == Build::O3 && !(wants_o3 || is_benchmark || place == "gpu") {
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
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
