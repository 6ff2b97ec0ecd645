//! Checks of the C and C++ library that a program cannot make of itself.

use std::process::Command;

use bitcode_tests::{Built, KIT, expect_failure, expect_ok};
use xtask::bench::{self, Runtime};
use xtask::process::Run;
use xtask::suite::{Build, Program};
use xtask::{Arch, Target, root};

fn build(file: &str, arch: Arch, flags: &[&str]) -> Built {
    let path = root().join("bitcode-tests/programs").join(file);
    Built::new(&Program::at(&path).unwrap(), arch, flags).unwrap()
}

/// Runs a command that must succeed, and returns its standard output and error.
fn streams(command: &mut Command) -> [String; 2] {
    let output = command.capture().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {texts:?}");
    texts
}

fn builds() -> impl Iterator<Item = (Arch, &'static [&'static str])> {
    let flags = [Build::DEBUG.flags, Build::O2.flags];
    Arch::SIMULATED
        .into_iter()
        .flat_map(move |arch| flags.map(|flags| (arch, flags)))
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn messages_reach_the_user() {
    for (arch, flags) in builds() {
        let built = build("output/messages.cpp", arch, flags);
        let [out, errors] = streams(&mut built.simulate(&[]));
        let first = format!("{}\nabc\n1 two 3.0 4 five\n", "=".repeat(200));
        let rest = out.strip_prefix(&first).expect(&out);
        let mut lines: Vec<_> = rest.lines().chain(errors.lines()).collect();
        lines.sort();
        let expected = [
            "OpenMP warning: once",
            "ends",
            "lane 0",
            "lane 1 x",
            "lane 2 x y",
            "sequential",
            "to stderr",
        ];
        assert_eq!(lines, expected, "{arch} {flags:?}");
        if arch.target == Target::Amdgcn {
            assert_eq!(errors, "to stderr\nOpenMP warning: once\n");
        }

        for (how, message) in [
            ("assert", "how[0] == 'z'"),
            ("abort", "device code called abort"),
            ("pure", "a pure virtual function was called"),
            ("new", "operator new found no room"),
            ("fallback", "abort_fb has no room"),
            ("fatal", "out of luck"),
        ] {
            if how == "pure" && arch.target == Target::Nvptx {
                // clang leaves the slot of the virtual table null.
                continue;
            }
            let errors = expect_failure(built.simulate(&[]).arg(how)).unwrap();
            let is_right = errors.matches(message).count() == 1 && errors.contains("trap");
            assert!(is_right, "{how} on {arch} {flags:?}: {errors}");
        }
    }
}

/// In lockstep, the compiler may hold back the lane that stops until its warp has finished.
fn check_stops(arch: Arch, flags: &[&str]) {
    let built = build("output/stops.c", arch, flags);
    for construct in ["critical", "ordered", "workers", "tasks"] {
        for thread in ["0", "3", "63"] {
            let errors = expect_failure(built.simulate(&[]).args([construct, thread])).unwrap();
            let is_named = flags.contains(&"-DTRAP")
                || ["abort", "Assertion"].iter().any(|it| errors.contains(it));
            let has_stopped = errors.contains("lanework-sim: trap");
            assert!(
                is_named && has_stopped,
                "{construct} {thread} on {arch}: {errors}"
            );
        }
    }
}

#[test]
fn a_thread_can_stop_while_others_wait_for_it() {
    check_stops(Arch::GFX90A, Build::O2.flags);
    check_stops(Arch::GFX1100, &["-DTRAP"]);
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn a_thread_can_stop_while_others_wait_for_it_in_every_build() {
    for (arch, flags) in builds() {
        check_stops(arch, flags);
        check_stops(arch, &[flags, &["-DTRAP"]].concat());
    }
}

#[test]
fn a_link_flag_gives_every_kernel_one_thread_a_warp() {
    let flags = [
        "-DTHREADS=2",
        "-Xoffload-linker-amdgcn-amd-amdhsa",
        "-ulanework_safesync",
    ];
    let built = Built::named("waiting_lanes", Arch::GFX90A, &flags).unwrap();
    expect_ok(&mut built.simulate(&[])).unwrap();
}

#[test]
fn a_warning_lets_the_thread_go_on() {
    for (arch, flags) in builds() {
        let built = build("output/error_warning.c", arch, flags);
        let [out, errors] = streams(&mut built.simulate(&[]));
        assert_eq!(
            errors + &out,
            "OpenMP warning: this warning is expected\nok\n"
        );
    }
}

/// The host starts a thread that polls for any image that has the client.
#[test]
fn only_programs_that_need_them_have_the_hosts_client_and_the_heap() {
    let has = |name, arch| {
        let built = Built::named(name, arch, &["-Wl,--save-temps"]).unwrap();
        let ir = built.linked_ir().unwrap();
        ["@__llvm_rpc_client", "@lanework_host_heap"].map(|symbol| ir.contains(symbol))
    };
    assert_eq!(has("device_printf", Arch::GFX90A), [true, false]);
    assert_eq!(has("device_printf", Arch::SM_90), [false; 2]);
    assert!(has("heap_reuse", Arch::GFX90A)[1]);
    for name in ["dot", "fork_join", "nested", "row_sums"] {
        for arch in [Arch::SM_90, Arch::GFX90A] {
            assert_eq!(has(name, arch), [false; 2], "{name} on {arch}");
        }
    }
}

/// Two libraries that `dlopen` loads, one of them twice, beside a program that prints or does not.
#[test]
fn every_image_of_a_program_can_print() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let libraries = ["-DLIBRARY=1", "-DLIBRARY=2"]
            .map(|it| build("output/images.c", arch, &[it, "-shared", "-fPIC"]));
        for (flag, own) in [("-DPRINTS=1", "program\n"), ("-DPRINTS=0", "")] {
            let program = build("output/images.c", arch, &[flag]);
            let mut command = program.simulate(&[]);
            let [out, _] = streams(command.args(libraries.iter().map(Built::path)));
            assert_eq!(
                out,
                format!("library 1\n{own}library 2\nlibrary 1\n{own}library 2\n"),
                "{arch}"
            );
        }
    }
}

#[test]
fn the_environment_decides_on_cancellation_and_the_heaps_size() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let built = build("output/environment.c", arch, &[]);
        let run = |variables: &[(&str, &str)]| {
            let mut command = built.simulate(&[]);
            command
                .env_remove("OMP_CANCELLATION")
                .envs(variables.iter().copied());
            command
        };
        let ignored = "cancellation 0, 64 iterations, 8 tasks\n";
        assert_eq!(run(&[]).read().unwrap(), ignored);
        assert_eq!(
            run(&[("OMP_CANCELLATION", "false")]).read().unwrap(),
            ignored
        );
        let obeyed = run(&[("OMP_CANCELLATION", "true")]).read().unwrap();
        assert_eq!(obeyed, "cancellation 1, 0 iterations, 0 tasks\n");

        // Its argument makes the program take 300 MB.
        assert_eq!(
            run(&[("LANEWORK_HEAP_SIZE", "1M")]).read().unwrap(),
            ignored
        );
        assert_eq!(
            run(&[("LANEWORK_HEAP_SIZE", "320M")])
                .arg("large")
                .read()
                .unwrap(),
            ignored
        );
        let errors = expect_failure(run(&[]).arg("large")).unwrap();
        assert!(errors.contains("no room"), "{errors}");
        for size in ["lots", "1MB", "33G", "-1"] {
            let errors = expect_failure(&mut run(&[("LANEWORK_HEAP_SIZE", size)])).unwrap();
            assert!(errors.contains("LANEWORK_HEAP_SIZE must be"), "{errors}");
        }
    }
}

#[test]
fn the_heap_has_room_for_a_full_gpu() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let built = build("output/crowd.c", arch, &[]);
        expect_ok(&mut built.simulate(&["--resident-teams=64"])).unwrap();
    }
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn the_allocators_give_the_whole_heap_back() {
    let built = Built::named("allocators", Arch::GFX90A, &[]).unwrap();
    expect_ok(built.simulate(&[]).arg("whole")).unwrap();
}

#[test]
fn a_debug_build_names_the_limit_that_costs_others_nothing() {
    let flags = ["-DTOO_DEEP", "-fopenmp-target-debug"];
    let built = Built::named("nested_divergent", Arch::GFX90A, &flags).unwrap();
    let mut command = built.simulate(&[]);
    let errors = expect_failure(command.env("LIBOMPTARGET_STACK_SIZE", "65536")).unwrap();
    assert!(errors.contains("nested more than 256 deep"), "{errors}");
}

#[test]
fn the_lanes_of_a_warp_share_the_heaps_atomics() {
    let program = Program::at(&root().join("bitcode-tests/programs/output/small_blocks.c"));
    let tools = bench::Tools::new(&KIT, None);
    let built = bench::Built::new(tools, &program.unwrap(), Arch::GFX90A, Runtime::Lanework);
    let launch = built.unwrap().unwrap().run(&[], &[]).unwrap().unwrap();
    assert_eq!(launch.teams * launch.threads, 1024);
    assert!(launch.atomics <= 128, "{} atomics", launch.atomics);
}
