//! Runs every self-checking program at each optimization level: on the simulator of each
//! architecture, under several schedules, and on each GPU that the machine has.

use std::process::ExitCode;

use anyhow::Result;
use bitcode_tests::{Built, KIT, expect_ok};
use libtest_mimic::{Arguments, Trial};
use xtask::suite::{Build, Program};
use xtask::{Arch, Device, Target};

fn check(program: &Program, build: Build, device: Device, seeds: u64) -> Result<()> {
    let built = Built::new(program, device.arch(), build.flags)?;
    if let Device::Gpu(_) = device {
        return expect_ok(&mut device.command(&KIT, &built.path()));
    }
    for seed in 0..seeds {
        let mut command = std::process::Command::new(KIT.simulator());
        command.args(["--arch", device.arch().name, "--seed", &seed.to_string()]);
        // Every other schedule lets NVIDIA's lanes drift apart.
        if seed % 2 == 1 && device.arch().target == Target::Nvptx {
            command.arg("--split-warps");
        }
        expect_ok(command.arg(built.path()))?;
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let seeds = std::env::var("LANEWORK_SEEDS").map_or(Ok(2), |seeds| seeds.parse())?;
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
