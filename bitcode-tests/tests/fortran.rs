//! Checks of Fortran that a program cannot make of itself.

use bitcode_tests::{Built, KIT, expect_failure, expect_ok, faults};
use xtask::bench::{ARCHES, Measure, Tools, kernels};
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
                // NVIDIA's driver has only the standard output.
                let has_error_unit = arguments.len() == 2 && arch != Arch::SM_90;
                assert_eq!(errors.contains("last words"), has_error_unit, "{errors}");
            }
        }
    }
}

#[test]
fn fortran_kernels_cost_about_what_those_in_c_do() {
    let all = kernels::in_fortran().unwrap();
    for (kernel, arch) in all.iter().flat_map(|it| ARCHES.map(|arch| (it, arch))) {
        let in_c = Program::named(&kernel.name.replace(kernels::IN_FORTRAN, "")).unwrap();
        let [fortran, c] = [kernel, &in_c].map(|program| {
            let tools = Tools::new(&KIT, None);
            let rows = kernels::measure(tools, program, arch, kernels::SIZE, &[]).unwrap();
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
fn a_loop_construct_leaves_its_last_values() {
    let flags = ["-fopenmp-version=50"];
    let built = build("programs/output/loop_variable.F90", Arch::GFX90A, &flags).unwrap();
    expect_ok(&mut built.simulate(&[])).unwrap();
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

/// Keeps the list in `docs/library.md` true.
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

#[test]
fn do_concurrent_runs_on_the_device() {
    let levels: [&[&str]; _] = [&["-O2", "-g"], Build::DEBUG.flags, Build::O3.flags];
    for (arch, level) in Arch::SIMULATED.into_iter().zip(levels) {
        let flags = [level, &["-fdo-concurrent-to-openmp=device"]].concat();
        let built = build("programs/output/concurrent.F90", arch, &flags).unwrap();
        expect_ok(&mut built.simulate(&[])).unwrap();
    }
}

#[test]
fn optimized_code_for_nvidia_keeps_its_lines() {
    let flags = ["-O2", "-g", "-Wl,--save-temps"];
    let built = Built::named("fortran_critical", Arch::SM_90, &flags).unwrap();
    expect_ok(&mut built.simulate(&[])).unwrap();
    let ptx = std::fs::read_to_string(built.temporary(".s").unwrap()).unwrap();
    assert!(ptx.contains("fortran_critical.F90\"") && ptx.contains(".loc"));
}

#[test]
fn what_a_kernel_cannot_do_stops_the_build() {
    for (case, message) in [
        ("STRIDE", "refused.F90:9: flang drops the stride"),
        ("EMPTY", "refused.F90:11: flang maps other elements"),
        ("COPY", "refused.F90:14: flang drops a `single` construct"),
        (
            "CLOCK",
            "refused.F90:20: a kernel cannot run this statement",
        ),
    ] {
        let flags = ["-g", &format!("-D{case}")];
        let built = build("programs/output/refused.F90", Arch::GFX90A, &flags);
        let error = format!("{:#}", built.err().expect(case));
        assert!(
            error.contains("lanework:") && error.contains(message),
            "{error}"
        );
    }
}
