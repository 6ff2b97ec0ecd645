//! `lanework-sim` as a user meets it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use bitcode_tests::{KIT, expect_failure};
use simulator_tests::{Simulated, source};
use xtask::Arch;
use xtask::process::Run;

static SCHEDULE: LazyLock<[Simulated; 3]> = LazyLock::new(|| {
    Arch::SIMULATED.map(|arch| Simulated::build(&["schedule.c"], arch, &[]).expect("it compiles"))
});

fn simulator(arguments: &[&str]) -> Command {
    let mut command = Command::new(KIT.simulator());
    command.args(arguments);
    command
}

#[track_caller]
fn assert_fails_with(command: &mut Command, words: &str) {
    let message = expect_failure(command).unwrap();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_seed_fixes_the_schedule_and_the_counters() -> Result<()> {
    for program in &*SCHEDULE {
        let first = program.count(&["--seed=5"], &[])?;
        assert_eq!(first, program.count(&["--seed=5"], &[])?);
        assert_ne!(first.0, program.count(&["--seed=6"], &[])?.0);
        let [launch] = &first.1[..] else {
            panic!("{:?}", first.1)
        };
        assert_eq!(launch.teams, 4);
        assert!(
            launch.kernel.contains("main") && launch.atomics > 0,
            "{launch:?}"
        );
    }
    Ok(())
}

#[test]
fn arguments_output_and_status_are_the_programs_even_in_folders_with_spaces() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("a folder ").tempdir()?;
    let kit = folder.path().join("the kit");
    Command::new("cp").arg("-r").args([&KIT.dir, &kit]).read()?;
    fs::copy(SCHEDULE[0].built.path(), folder.path().join("my program"))?;

    let mut command = Command::new(kit.join("bin/lanework-sim"));
    command.current_dir(&folder).args([
        "--arch",
        "sm_90",
        "--counters",
        "the counts",
        "my program",
    ]);
    let output = command.args(["--seed", "two words", "-h"]).capture()?;
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(3), &[][..])
    );
    assert!(output.stdout.ends_with(b"[--seed][two words][-h]"));
    assert_eq!(
        fs::read_to_string(folder.path().join("the counts"))?
            .lines()
            .count(),
        1
    );
    Ok(())
}

#[test]
fn offloading_is_mandatory_and_the_stack_size_is_left_alone() -> Result<()> {
    let print = || {
        simulator(&[
            "--arch",
            "sm_90",
            "printenv",
            "LIBOMPTARGET_STACK_SIZE",
            "OMP_TARGET_OFFLOAD",
        ])
    };
    let unset = print().env_remove("LIBOMPTARGET_STACK_SIZE").capture()?;
    assert_eq!(unset.stdout, b"MANDATORY\n");
    let output = print()
        .env("LIBOMPTARGET_STACK_SIZE", "99")
        .env("OMP_TARGET_OFFLOAD", "DISABLED")
        .read()?;
    assert_eq!(output, "99\nMANDATORY\n");
    Ok(())
}

#[test]
fn mistakes_get_a_message() {
    assert_fails_with(&mut simulator(&["--arch", "sm_52", "true"]), "sm_70, ");
    assert_fails_with(&mut simulator(&["--arch", "sm_90"]), "PROGRAM");
    assert_fails_with(
        &mut simulator(&["--arch", "sm_90", "./absent"]),
        "cannot find the program ./absent",
    );
    assert_fails_with(
        simulator(&["--arch", "sm_90"]).arg(source("schedule.c")),
        "cannot run",
    );
    assert_fails_with(
        &mut simulator(&["--arch", "sm_90", "false"]),
        "has no device code",
    );
    assert_fails_with(
        &mut SCHEDULE[0].command(&["--counters=/dev/null/file"]),
        "cannot write",
    );
    assert_fails_with(&mut SCHEDULE[1].command(&["--split-warps"]), "NVIDIA only");
    for (program, arch, words) in [
        (0, "sm_80", "built for sm_90, not sm_80"),
        (0, "gfx90a", "built for sm_90, not gfx90a"),
        (1, "gfx1100", "built for gfx90a, not gfx1100"),
    ] {
        assert_fails_with(
            simulator(&["--arch", arch]).arg(SCHEDULE[program].built.path()),
            words,
        );
    }
}

#[test]
fn a_file_that_is_no_program_is_refused_and_no_file_is_lost() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [program, link, counts] = ["program", "link", "counts"].map(|it| folder.path().join(it));
    fs::copy(SCHEDULE[0].built.path(), &program)?;
    fs::hard_link(&program, &link)?;
    fs::write(&counts, "earlier")?;
    let refuse = |counters: &Path, words: &str| {
        let mut command = simulator(&["--arch", "sm_90", "--counters"]);
        let output = command.args([counters, &program]).capture()?;
        let message = String::from_utf8(output.stderr)?;
        assert!(
            output.status.code() == Some(125) && message.contains(words),
            "{message}"
        );
        anyhow::Ok(())
    };
    let whole = fs::read(&program)?;
    refuse(&link, "another use for that file")?;
    assert_eq!(fs::read(&program)?, whole);
    refuse("/dev/full".as_ref(), "cannot write /dev/full")?;
    for (bytes, words) in [
        (&[][..], "it is empty"),
        (&whole[..whole.len() / 2], "cut short"),
        (&whole[..40], "cut short"),
        (b"true\n", "neither a compiled program nor a script"),
    ] {
        fs::write(&program, bytes)?;
        refuse(&counts, words)?;
    }
    assert_eq!(fs::read_to_string(counts)?, "earlier");
    Ok(())
}

/// A toolkit whose `ptxas` is the vendor's own embeds PTX only with line tables.
#[test]
fn an_ordinary_build_needs_line_tables() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let toolkit = folder.path().join("cuda");
    Command::new("cp")
        .arg("-r")
        .args([&KIT.dir.join("vendor/cuda"), &toolkit])
        .read()?;
    fs::rename(toolkit.join("libexec/ptxas"), toolkit.join("bin/ptxas"))?;
    let toolkit = format!("--cuda-path={}", toolkit.display());

    let plain = Simulated::build(&["schedule.c"], Arch::SM_90, &[&toolkit])?;
    assert_fails_with(&mut plain.command(&[]), "holds no PTX");
    let with_lines = Simulated::build(
        &["schedule.c"],
        Arch::SM_90,
        &[&toolkit, "-gline-tables-only"],
    )?;
    assert_eq!(with_lines.count(&[], &[])?.1.len(), 1);
    Ok(())
}

#[test]
fn each_device_has_its_own_memory() -> Result<()> {
    for (arch, own) in [(Arch::SM_90, "unknown"), (Arch::GFX90A, "accessible")] {
        let program = Simulated::build(&["devices.c"], arch, &["-O0", "-g"])?;
        assert_eq!(
            program.command(&[]).arg("reach").read()?,
            format!("{own} 1\n")
        );
        assert_eq!(
            program.command(&["--devices=16"]).read()?,
            format!("{own} 16\n")
        );
        assert_fails_with(
            program.command(&["--devices=3"]).arg("reach"),
            "`values` (64 bytes) in a device buffer of device 0, which device 2 cannot reach",
        );
        assert_fails_with(&mut program.command(&["--devices=17"]), "1..=16");
    }
    Ok(())
}

#[test]
fn a_program_that_requires_unified_memory_gets_it_with_the_checks() -> Result<()> {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let program = Simulated::build(&["unified.c"], arch, &["-O0"])?;
        let output = program.command(&[]).capture()?;
        assert_eq!(
            (&*output.stdout, &*output.stderr),
            (&b"3072\n"[..], &[][..])
        );
        for (fault, words) in [
            ("race", "data race"),
            ("unmapped", "out of bounds"),
            ("constant", "write to read-only memory"),
        ] {
            assert_fails_with(program.command(&[]).arg(fault), words);
        }
    }
    assert_fails_with(
        &mut SCHEDULE[2].command(&["--unified-memory"]),
        "gfx1100 has no",
    );
    Ok(())
}
