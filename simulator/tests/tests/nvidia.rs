//! The CUDA driver and the PTX interpreter, under programs that clang builds.

use anyhow::Result;
use simulator_tests::Simulated;
use xtask::Arch;
use xtask::process::Run;

#[test]
fn the_driver_prints_allocates_links_and_shares_host_memory() -> Result<()> {
    for flags in [&["-O2"][..], &["-O0", "-g", "-fno-offload-lto"]] {
        let program = Simulated::build(&["driver.cpp", "driver_data.c"], "sm_80".parse()?, flags)?;
        let expected = "host\ndevice 5  2.50 1099511627776 x\nhost again\n8 blocks, 40\n27\n";
        assert_eq!(program.command(&[]).read()?, expected);
    }
    Ok(())
}

#[test]
fn splitting_warps_exposes_trust_in_lockstep() -> Result<()> {
    let program = Simulated::build(&["lockstep.c"], Arch::SM_90, &[])?;
    assert_eq!(program.command(&[]).read()?, "whole\n");
    assert_eq!(program.command(&["--split-warps"]).read()?, "split\n");
    assert_eq!(
        program.command(&["--split-warps"]).arg("vote").read()?,
        "whole\n"
    );
    Ok(())
}

#[test]
fn events_count_a_warp_instruction_as_a_nanosecond() -> Result<()> {
    let (output, launches) = Simulated::build(&["events.c"], Arch::SM_90, &[])?.count(&[], &[])?;
    assert_eq!(output, format!("{}\n", launches[0].warp_instructions));
    Ok(())
}
