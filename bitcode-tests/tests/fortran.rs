//! Checks of Fortran that a program cannot make of itself.

use bitcode_tests::{Built, KIT, expect_failure, expect_ok, faults};
use xtask::bench::{Measure, Tools, kernels};
use xtask::process::Run;
use xtask::suite::{Build, Program};
use xtask::{Arch, root};

fn build(file: &str, arch: Arch, flags: &[&str]) -> anyhow::Result<Built> {
    let path = root().join("bitcode-tests").join(file);
    Built::new(&Program::at(&path)?, arch, flags)
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn print_writes_what_the_host_does_and_stop_says_why() {
    for arch in Arch::SIMULATED {
        for flags in [Build::DEBUG.flags, Build::O2.flags] {
            let built = build("programs/output/listing.F90", arch, flags).unwrap();
            let printed = KIT.schedule(arch, 0).arg(built.path()).read().unwrap();
            let (host, device) = printed.split_at(printed.len() / 2);
            assert!(host.starts_with(" text 100% 3 "), "{printed}");
            assert_eq!(host, device, "{arch} {flags:?}");

            for (arguments, message) in [
                (&["1"][..], "Fortran STOP: code 42"),
                (&["1", "2"], "Fortran ERROR STOP: out of luck"),
            ] {
                let mut command = KIT.schedule(arch, 0);
                let errors = expect_failure(command.arg(built.path()).args(arguments)).unwrap();
                assert!(errors.contains(message), "{arch} {flags:?}: {errors}");
            }
        }
    }
}

#[test]
fn fortran_kernels_cost_about_what_those_in_c_do() {
    for kernel in kernels::in_fortran().unwrap() {
        let in_c = Program::named(&kernel.name.replace(kernels::IN_FORTRAN, "")).unwrap();
        let [fortran, c] = [&kernel, &in_c].map(|program| {
            let tools = Tools::new(&KIT, None);
            let rows = kernels::measure(tools, program, Arch::GFX90A, kernels::SIZE, &[]).unwrap();
            assert_eq!(rows[0].get(Measure::StackBytes), Some(0));
            rows[0].get(Measure::WarpInstructions).unwrap()
        });
        assert!(10 * fortran <= 11 * c, "{}: {fortran} to {c}", kernel.name);
    }
}

#[test]
fn loops_are_whole_with_a_thread_for_each_iteration_and_without_lto() {
    let no_loop = [
        "-fopenmp-assume-teams-oversubscription",
        "-fopenmp-assume-threads-oversubscription",
    ];
    for (name, arch, flags) in [
        ("fortran_loop_coverage", Arch::GFX1100, &no_loop),
        ("dot_fortran", Arch::SM_90, &["-Xflang", "-fno-offload-lto"]),
    ] {
        let built = Built::named(name, arch, flags).unwrap();
        expect_ok(KIT.schedule(arch, 0).arg(built.path())).unwrap();
    }
}

#[test]
fn a_critical_construct_excludes_its_namesakes_in_c() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let flags = ["-c", "-Wno-unused-command-line-argument"];
        let in_c = build("programs/output/mixed_critical.c", arch, &flags).unwrap();
        let object = in_c.path().with_extension("o");
        std::fs::rename(in_c.path(), &object).unwrap();
        let flags = [object.to_str().unwrap()];
        let built = build("programs/output/mixed_critical.F90", arch, &flags).unwrap();
        expect_ok(&mut built.simulate(&[])).unwrap();
    }
}

/// Keeps the list in `docs/support.md` true.
#[test]
#[ignore = "slow: `--full` runs it"]
fn each_fault_of_flang_is_real_and_has_a_way_round() {
    faults::check_all("flang-faults", Arch::GFX90A, |built| built.simulate(&[])).unwrap();
}

#[test]
fn tasks_run_where_flang_compiles_them() {
    for (seed, flags) in (0..).zip([Build::DEBUG.flags, Build::O2.flags]) {
        let built = build("programs/output/tasks.F90", Arch::SM_90, flags).unwrap();
        expect_ok(KIT.schedule(Arch::SM_90, seed).arg(built.path())).unwrap();
    }
}
