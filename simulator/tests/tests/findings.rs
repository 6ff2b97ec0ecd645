//! Going on after a report, suppressions and warnings.

use std::sync::LazyLock;

use anyhow::Result;
use simulator_tests::Simulated;
use xtask::Arch;
use xtask::process::Run;

static FAULTS: LazyLock<[Simulated; 2]> = LazyLock::new(|| {
    [Arch::SM_90, Arch::GFX1100]
        .map(|arch| Simulated::build(&["faults.c"], arch, &["-g"]).expect("it compiles"))
});

/// The exit status, whether the program came to its end, and the kind of each message.
fn run(program: &Simulated, options: &[&str]) -> Result<(i64, bool, Vec<String>)> {
    let output = program.command(options).capture()?;
    let errors = String::from_utf8(output.stderr)?;
    let messages = errors
        .lines()
        .filter_map(|it| it.strip_prefix("lanework-sim: "));
    let kinds = messages.filter_map(|it| Some(it.split(':').next()?.to_owned()));
    let status = output.status.code().unwrap_or(-1);
    Ok((status, output.stdout == b"the end\n", kinds.collect()))
}

#[test]
fn a_run_that_goes_on_reports_each_place_once_and_fails() -> Result<()> {
    for program in &*FAULTS {
        assert_eq!(run(program, &[])?, (70, false, vec!["data race".into()]));
        let (status, has_ended, kinds) = run(program, &["--keep-going"])?;
        assert_eq!((status, has_ended), (70, true));
        assert_eq!(
            kinds,
            [
                "data race",
                "uninitialised",
                "warning",
                "the run drew 2 reports"
            ]
        );
    }
    Ok(())
}

#[test]
fn a_suppression_hides_only_its_kind_at_its_place() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let option = format!("--suppressions={}", file.path().display());
    std::fs::write(
        &file,
        "# Known.\nrace:faults.c:9\n\nuninitialised:faults.c\n",
    )?;
    for program in &*FAULTS {
        let elsewhere = ["--suppress=race:faults.c:14", "--suppress=uninitialised:*"];
        assert_eq!(run(program, &elsewhere)?.2, ["data race"]);
        assert_eq!(
            run(program, &["--suppress=race:faults.c:9"])?.2,
            ["uninitialised"]
        );
        assert_eq!(run(program, &[&option])?, (0, true, vec!["warning".into()]));
        assert_eq!(
            run(program, &[&option, "--suppress=copy:half"])?,
            (0, true, vec![])
        );
    }
    std::fs::write(&file, "race:a.c\nraces:b.c\n")?;
    let output = FAULTS[0].command(&[&option]).capture()?;
    assert_eq!(output.status.code(), Some(125));
    assert!(String::from_utf8(output.stderr)?.contains(":2: expected race:PLACE"));
    Ok(())
}

#[test]
fn warnings_name_unwritten_copies_and_a_run_with_no_kernel() -> Result<()> {
    for program in &*FAULTS {
        let errors = program.command(&["--keep-going"]).capture()?.stderr;
        let words = "128 bytes that nothing has written, the first at offset 128 of `half`";
        assert!(String::from_utf8(errors)?.contains(words));
        let output = program.command(&[]).arg("on the host").capture()?;
        assert!(output.status.success());
        assert!(
            output
                .stderr
                .starts_with(b"lanework-sim: warning: no kernel ran")
        );
    }
    Ok(())
}

#[test]
fn a_teams_variable_is_named_as_in_the_source() -> Result<()> {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let program = Simulated::build(&["team_variables.c"], arch, &[])?;
        let report = String::from_utf8(program.command(&[]).capture()?.stderr)?;
        assert!(
            report.contains("offset 260 of `row` (512 bytes)"),
            "{report}"
        );
    }
    Ok(())
}
