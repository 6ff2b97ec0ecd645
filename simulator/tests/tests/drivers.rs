//! What the drivers allow and refuse, as those of real GPUs do.

use anyhow::Result;
use bitcode_tests::{expect_failure, expect_ok};
use simulator_tests::Simulated;
use xtask::Arch;
use xtask::process::Run;

#[test]
fn a_pointer_calls_into_another_image() -> Result<()> {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let flags = ["-g", "-DLIBRARY", "-shared", "-fPIC"];
        let library = Simulated::build(&["other_image.c"], arch, &flags)?;
        let path = library.built.path().display().to_string();
        let program = Simulated::build(&["other_image.c"], arch, &[&path])?;
        expect_ok(&mut program.command(&[]))?;
        let report = expect_failure(program.command(&[]).arg("race"))?;
        assert!(report.contains("other_image.c:14 in scale"), "{report}");
    }
    Ok(())
}

#[test]
fn a_device_address_may_stand_for_the_hosts_in_a_copy() -> Result<()> {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        expect_ok(&mut Simulated::build(&["remapped.c"], arch, &[])?.command(&[]))?;
    }
    Ok(())
}

#[test]
fn registers_limit_a_team() -> Result<()> {
    let program = Simulated::build(&["many_registers.c"], Arch::SM_90, &[])?;
    assert_eq!(program.command(&[]).read()?, "512\n");
    Ok(())
}
