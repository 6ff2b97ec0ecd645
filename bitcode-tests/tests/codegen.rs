//! Checks what becomes of the runtime in a linked kernel.

use bitcode_tests::{Built, KIT, expect_failure, faults};
use regex_lite::Regex;
use xtask::process::Run;
use xtask::suite::Program;
use xtask::{Arch, Device};

const KEEP: &str = "-Wl,--save-temps";

/// Returns a program's device code as the optimizer left it at `-O2`.
fn linked_ir(name: &str, arch: Arch) -> String {
    let built = Built::named(name, arch, &[KEEP]).unwrap();
    built.linked_ir().unwrap()
}

#[test]
fn nothing_of_the_runtime_is_left_in_triad() {
    for arch in Arch::SIMULATED {
        let ir = linked_ir("triad", arch);
        assert_eq!(ir.matches("\ndefine ").count(), 1);
        for trace in [
            "@__lanework_",
            "@__kmpc_",
            "barrier.cta",
            ".s.barrier",
            "bar.warp",
            " = alloca ",
        ] {
            assert!(!ir.contains(trace), "{arch}: {trace}");
        }
    }
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn deeply_nested_regions_are_inlined() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let ir = linked_ir("nested_levels", arch);
        assert!(
            !ir.contains("@__kmpc_parallel_60") && !ir.contains("_omp_outlined("),
            "{arch}"
        );
    }
}

/// The conformance programs count on this to reach every way of running a region.
#[test]
fn the_plugin_gives_kernels_each_mode_and_says_so() {
    let program = Program::named("team_sizes").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let include = format!(
            "-I{}",
            xtask::root().join("bitcode-tests/programs").display()
        );
        let flags = ["-Rpass=lanework", "-Rpass-missed=lanework", &include];
        let mut clang = KIT.compile(
            arch,
            &program.sources,
            &flags,
            &folder.path().join("program"),
        );
        let output = clang.capture().unwrap();
        let remarks = [output.stdout, output.stderr].concat();
        let remarks = String::from_utf8_lossy(&remarks);
        assert!(output.status.success(), "{remarks}");
        for pattern in [
            r"_spmd_l\d+ is SPMD",
            r"_converted_l\d+ is converted",
            r"_generic_l\d+ is generic",
            r"_generic_l\d+ keeps its slower form, because this assembly",
        ] {
            let is_there = Regex::new(pattern).unwrap().is_match(&remarks);
            assert!(is_there, "{pattern} on {arch}: {remarks}");
        }
    }
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn the_oldest_and_newest_gpus_link() {
    let program = Program::named("nested_levels").unwrap();
    for name in ["sm_75", "sm_120", "gfx900", "gfx942", "gfx1030", "gfx1201"] {
        let built = Built::new(&program, name.parse().unwrap(), &[]).unwrap();
        assert!(built.path().is_file());
    }
}

/// Another chiplet could otherwise take a freed block before its last bytes have left this one.
#[test]
fn gfx942_waits_for_each_write_back() {
    let flags = [KEEP, "-Xoffload-linker", "--save-temps"];
    let built = Built::named("heap_reuse", "gfx942".parse().unwrap(), &flags).unwrap();
    let mut objdump = KIT.llvm.tool("llvm-objdump");
    let image = built.temporary(".img").unwrap();
    let code = objdump.arg("-d").arg(image).read().unwrap();
    let next = Regex::new(r"buffer_wbl2.*\n(.*)").unwrap();
    let waits: Vec<_> = next.captures_iter(&code).collect();
    assert!(!waits.is_empty());
    for wait in waits {
        assert!(wait[1].contains("s_waitcnt vmcnt(0)"), "{}", &wait[0]);
    }
}

/// CUDA 13 cannot assemble for sm_70, so this stops at its PTX.
#[test]
fn every_function_compiles_for_sm_70() {
    let mut llc = KIT.llvm.tool("llc");
    llc.args(["-O0", "-mcpu=sm_70", "-mattr=+ptx63", "-o", "-"]);
    let ptx = llc
        .arg(xtask::bitcode::per_file_library(&KIT.dir, KIT.variant))
        .read()
        .unwrap();
    assert!(ptx.contains(".target sm_70") && ptx.contains("__kmpc_nvptx_teams_reduce_nowait_v2"));
}

#[test]
fn passing_a_limit_stops_the_kernel_with_its_name() {
    let cases = [
        (
            "nested_divergent",
            "-DTOO_DEEP",
            "nested more than 256 deep",
        ),
        (
            "shared_stack",
            "-DTOO_LARGE",
            "no room for a shared variable",
        ),
    ];
    for (name, flag, message) in cases {
        for arch in [Arch::SM_90, Arch::GFX90A] {
            let built = Built::named(name, arch, &[flag]).unwrap();
            let mut command = Device::Simulator { arch, seed: None }.command(&KIT, &built.path());
            let errors = expect_failure(command.env("LIBOMPTARGET_STACK_SIZE", "65536")).unwrap();
            let is_mute = arch == Arch::GFX90A && name == "nested_divergent";
            let expected = if is_mute { "trap" } else { message };
            assert!(errors.contains(expected), "{name} on {arch}: {errors}");
        }
    }
}

/// Keeps the list in `docs/support.md` true.
#[test]
fn each_fault_of_clang_is_real_and_has_a_way_round() {
    let device = Device::Simulator {
        arch: Arch::SM_90,
        seed: None,
    };
    let run = |built: &Built| device.command(&KIT, &built.path());
    faults::check_all("clang-faults", device.arch(), run).unwrap();
}
