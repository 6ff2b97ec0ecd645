//! What is particular to the simulation of AMD GPUs.

use std::process::Command;

use anyhow::{Result, ensure};
use bitcode_tests::{expect_failure, expect_ok};
use simulator_tests::Simulated;
use xtask::Arch;
use xtask::process::Run;

const ARCHITECTURES: [Arch; 2] = [Arch::GFX90A, Arch::GFX1100];

struct Cases {
    program: Simulated,
}

impl Cases {
    fn compile(file: &str, arch: Arch, flags: &[&str]) -> Result<Self> {
        // Locals then stay on the stack, which kernels with no runtime need.
        let flags = &[flags, &["-fopenmp-cuda-mode"]].concat();
        Ok(Self {
            program: Simulated::build(&[&format!("amd/{file}")], arch, flags)?,
        })
    }

    fn command(&self, case: &str, seed: u64) -> Command {
        let mut command = self.program.command(&["--seed", &seed.to_string()]);
        command.arg(case);
        command
    }

    fn pass(&self, cases: &[&str]) -> Result<()> {
        cases.iter().try_for_each(|case| {
            (0..2).try_for_each(|seed| expect_ok(&mut self.command(case, seed)))
        })
    }

    /// Each case must be stopped by a report that has all of `words`.
    fn fail(&self, cases: &[&str], words: &[&str]) -> Result<()> {
        for (case, seed) in cases.iter().flat_map(|case| [(case, 0), (case, 1)]) {
            let report = expect_failure(&mut self.command(case, seed))?;
            ensure!(
                words.iter().all(|word| report.contains(word)),
                "{case} on {}: expected {words:?} in\n{report}",
                self.program.arch
            );
        }
        Ok(())
    }
}

#[test]
fn fences_are_recovered_from_waits_and_invalidations() -> Result<()> {
    for arch in ARCHITECTURES {
        let cases = Cases::compile("ordering.c", arch, &["-O2", "-g"])?;
        let race = ["data race", "ordering.c:"];
        cases.pass(&[
            "teams_fenced",
            "teams_system_fences",
            "team_fenced",
            "barrier_fenced",
        ])?;
        cases.fail(
            &[
                "teams_no_release",
                "teams_no_acquire",
                "teams_narrow_acquire",
                "barrier_no_release",
            ],
            &race,
        )?;
        cases.pass(&["same_value", "exchange_loop", "vector_cache"])?;
        cases.fail(&["scalar_cache"], &["data race", "a scalar load", "`pair`"])?;
        cases.fail(&["different_values", "plain_read_of_counter"], &race)?;

        // Where a fence compiles to nothing, or to what a wider one does, its lack cannot show.
        let in_one_cache = ["team_no_release", "team_no_acquire", "barrier_no_acquire"];
        let (seen, unseen) = match arch {
            Arch::GFX90A => (&["teams_narrow_release"][..], &in_one_cache[..]),
            _ => (&in_one_cache[..], &["teams_narrow_release"][..]),
        };
        cases.fail(seen, &race)?;
        cases.pass(unseen)?;
    }
    Ok(())
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn lanes_stacks_and_traps_behave_as_the_manuals_say() -> Result<()> {
    let scan_by_dpp = [
        "-Xoffload-linker",
        "-mllvm=-amdgpu-atomic-optimizer-strategy=DPP",
    ];
    for (arch, level) in ARCHITECTURES
        .into_iter()
        .flat_map(|arch| [(arch, "-O0"), (arch, "-O2")])
    {
        let cases = Cases::compile(
            "machine.c",
            arch,
            &[&[level, "-g"][..], &scan_by_dpp].concat(),
        )?;
        cases.pass(&["permutes", "dpp", "scan", "clocks", "variable_array"])?;
        let twins: [(&str, &[&str], &[&str]); _] = [
            (
                "active_choice",
                &["inactive_choice"],
                &["uninitialised", "inactive lane"],
            ),
            (
                "warps_apart",
                &["lanes_apart"],
                &["divergent barrier", "meet_here", "meet_there"],
            ),
            (
                "written_in_caller",
                &["unwritten_in_caller"],
                &["uninitialised", "offset 4 of `lent` (12 bytes)"],
            ),
            (
                "written_in_kernel",
                &["unwritten_in_kernel"],
                &["uninitialised", "offset 4 of `own` (16 bytes)"],
            ),
            (
                "written_in_shared",
                &["unwritten_in_shared"],
                &["uninitialised", "`tile`", "in shared memory"],
            ),
            (
                "active_source",
                &["inactive_source"],
                &["uninitialised", "inactive lane"],
            ),
            (
                "own_stack",
                &["stack_of_next_lane", "stack_of_other_warp"],
                &["another thread's stack"],
            ),
            (
                "fresh_frame",
                &["stale_frame"],
                &[
                    "uninitialised",
                    "machine.c:",
                    "offset 4 of `locals` (32 bytes)",
                ],
            ),
            (
                "shallow_recursion",
                &["deep_recursion"],
                &["stack overflow", "descend"],
            ),
            ("unaligned_store", &["unaligned_atomic"], &["misaligned"]),
            (
                "unknown_but_skipped",
                &["unknown"],
                &["unknown", "v_cubeid_f32"],
            ),
        ];
        for (right, wrong, words) in twins {
            cases.pass(&[right])?;
            cases.fail(wrong, words)?;
        }
        cases.fail(&["trap"], &["trap", "thread 40"])?;
    }
    Ok(())
}

#[test]
fn an_integer_that_is_read_as_a_real_keeps_its_sign() -> Result<()> {
    Cases::compile("lost_sign.c", Arch::GFX90A, &[])?.pass(&["negative"])
}

#[test]
fn atomics_on_part_of_a_word_ignore_the_rest() -> Result<()> {
    for (arch, level) in ARCHITECTURES.into_iter().zip(["-O2", "-O0"]) {
        let cases = Cases::compile("part_word.c", arch, &[level])?;
        cases.pass(&[""])?;
        cases.fail(&["overhang"], &["out of bounds"])?;
    }
    Ok(())
}

#[test]
fn kernels_of_two_host_threads_interleave() -> Result<()> {
    Cases::compile("handshake.c", Arch::GFX90A, &[])?.pass(&[""])
}

#[test]
fn a_missing_disassembler_is_named_with_its_cure() -> Result<()> {
    let cases = Cases::compile("handshake.c", Arch::GFX1100, &[])?;
    let absent = cases.program.built.path().with_file_name("absent");
    let report = expect_failure(cases.command("", 0).env("LANEWORK_OBJDUMP", absent))?;
    ensure!(
        report.contains("needs the llvm-objdump of LLVM 22"),
        "{report}"
    );
    Ok(())
}

#[test]
fn the_older_calls_load_a_code_object_too() -> Result<()> {
    let program = Simulated::build(&["amd/old_loader.c"], Arch::GFX90A, &["-Wl,--save-temps"])?;
    let mut command = program.command(&[]);
    // The kernel takes one pointer, and ROCm does not round that up.
    assert_eq!(command.arg(program.built.temporary(".img")?).read()?, "8\n");
    Ok(())
}
