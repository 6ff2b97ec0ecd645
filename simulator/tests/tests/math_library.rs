//! libdevice and ROCm's math library must stay within their tolerances on the simulator.

use anyhow::Result;
use bitcode_tests::expect_ok;
use simulator_tests::Simulated;
use xtask::Arch;

#[test]
fn the_math_libraries_agree_with_the_host() -> Result<()> {
    for arch in Arch::SIMULATED {
        expect_ok(&mut Simulated::build(&["math_library.c"], arch, &["-O2"])?.command(&[]))?;
    }
    Ok(())
}
