//! A team that an AMD GPU could not start, or that a kernel was not compiled for, must be refused.

use anyhow::{Context, Result};
use lanework_amdgcn::{Dispatch, Gpu, Image, disassemble};
use lanework_machine::{Machine, Options};
use simulator_tests::code_object;

/// Returns why a kernel with that limit and those registers cannot have each team, if it cannot.
fn refusals(gpu: Gpu, limit: u32, registers: u32, teams: [[u32; 3]; 2]) -> Result<[String; 2]> {
    let flags = [
        &format!("-DTHREADS={limit}"),
        &format!("-DLAST=\"v{}\"", registers - 1),
        // It warns of more registers than the limit leaves, which one test wants.
        "-Wno-inline-asm",
    ];
    let elf = code_object("amd/limited.c", gpu.name(), &flags)?;
    let arch = gpu.name().parse().map_err(anyhow::Error::msg)?;
    let mut machine = Machine::new(Options::new(arch));
    let image = Image::with_listing(machine.memory(), &elf, &disassemble(&elf)?, gpu)?;
    let kernel = image.symbols().iter().find(|it| it.name == "kernel.kd");
    let kernel = kernel.context("no kernel")?.address;
    Ok(teams.map(|team_shape| {
        let dispatch = Dispatch {
            kernel,
            grid: [1; 3],
            team_shape,
            ..Dispatch::default()
        };
        let error = image.launch(dispatch, &[]).err();
        error.map_or_else(String::new, |it| it.to_string())
    }))
}

#[test]
fn a_team_is_no_larger_than_its_kernel_was_compiled_for() -> Result<()> {
    for gpu in Gpu::ALL {
        for limit in [128, 1024] {
            let too_many = format!(
                "kernel kernel was compiled for at most {limit} threads in a team, not {}",
                limit + 8
            );
            let teams = [[limit / 8, 4, 2], [limit / 8 + 1, 4, 2]];
            assert_eq!(refusals(gpu, limit, 8, teams)?, ["", &too_many]);
        }
    }
    Ok(())
}

#[test]
fn registers_limit_a_team() -> Result<()> {
    // Each of four SIMDs holds 2 such warps of 64 lanes, or 5 of 32.
    for (gpu, most) in [(Gpu::Gfx90a, 512), (Gpu::Gfx1100, 640)] {
        let too_many = format!(
            "kernel kernel takes 256 registers, which allow {most} threads in a team, not {}",
            most + 1
        );
        let teams = [[most, 1, 1], [most + 1, 1, 1]];
        assert_eq!(refusals(gpu, 1024, 256, teams)?, ["", &too_many]);
    }
    Ok(())
}
