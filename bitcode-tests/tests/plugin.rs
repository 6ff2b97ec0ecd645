//! The plugin as users' commands load it, and the runtime without it.

use std::process::Command;

use bitcode_tests::{Built, KIT, expect_failure, expect_ok};
use tempfile::TempDir;
use xtask::process::Run;
use xtask::suite::{Build, Program};
use xtask::{Arch, root};

/// Builds a test program with the runtime alone, and returns the command that simulates it.
fn without_plugin(folder: &TempDir, name: &str, arch: Arch, flags: &[&str]) -> Command {
    let program = folder.path().join("program");
    let mut clang = KIT.llvm.tool("clang");
    clang.arg("--config").arg(KIT.dir.join("runtime.cfg"));
    clang
        .args(["-fopenmp", "-fuse-ld=lld", "-Wall", "-Werror"])
        .args(flags);
    clang.arg(format!("--offload-arch={arch}"));
    clang.arg("-I").arg(root().join("bitcode-tests/programs"));
    clang.args(Program::named(name).unwrap().sources);
    clang.arg("-o").arg(&program).read().unwrap();
    let mut command = KIT.schedule(arch, 0);
    command.arg(program);
    command
}

#[test]
fn core_programs_run_without_the_plugin() {
    let folder = tempfile::tempdir().unwrap();
    let names = [
        "distribute_alone",
        "generic_barrier",
        "many_variables",
        "reduce_from_original",
        "reduce_many_teams",
        "spmd_nested_level",
    ];
    for (turn, name) in names.into_iter().enumerate() {
        for (place, arch) in [Arch::SM_90, Arch::GFX90A].into_iter().enumerate() {
            let level = ["-O0", "-O2"][(turn + place) % 2];
            let mut command = without_plugin(&folder, name, arch, &[level, "-DFEW"]);
            expect_ok(&mut command).unwrap();
        }
    }
}

#[test]
fn without_the_plugin_too_many_variables_stop_the_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = without_plugin(&folder, "many_variables", Arch::SM_90, &["-O2"]);
    let errors = expect_failure(&mut command).unwrap();
    assert!(errors.contains("more than 64 variables"), "{errors}");
}

fn output_program(name: &str) -> Program {
    Program::at(&root().join("bitcode-tests/programs/output").join(name)).unwrap()
}

#[test]
fn an_unoptimized_hello_world_is_small() {
    let built = Built::new(&output_program("hello.c"), Arch::SM_90, Build::DEBUG.flags).unwrap();
    assert_eq!(built.simulate(&[]).read().unwrap(), "hello\nhello\n");
    let bytes = built.path().metadata().unwrap().len();
    assert!(bytes < 600_000, "{bytes} bytes");
}

/// The simulator reports a race in this program if an atomic update has lost its ordering.
#[test]
fn atomics_keep_their_order_without_lto_and_with_another_toolkit() {
    // This toolkit has none of the kit's scripts.
    let toolkit = tempfile::tempdir().unwrap();
    let vendor = KIT.dir.join("vendor/cuda");
    let link = |from: &str, to: &str| {
        let to = toolkit.path().join(to);
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(vendor.join(from), to).unwrap();
    };
    link("libexec/ptxas", "bin/ptxas");
    for name in ["bin/nvlink", "include", "lib64", "nvvm"] {
        link(name, name);
    }
    let other = format!("--cuda-path={}", toolkit.path().display());
    // The simulator needs the PTX, which ptxas keeps with `-g` at `-O0`.
    for flags in [Build::NO_LTO.flags, &["-O0", "-g", &other]] {
        let built = Built::named("atomic_orders", Arch::SM_90, flags).unwrap();
        expect_ok(&mut built.simulate(&[])).unwrap();
    }
}

#[test]
fn what_cannot_be_made_right_stops_the_build_at_its_line() {
    let program = output_program("ordered_orphan.F90");
    let error = Built::new(&program, Arch::GFX90A, &["-O0", "-g"])
        .err()
        .unwrap();
    let error = format!("{error:#}");
    for part in [
        "lanework: ",
        "ordered_orphan.F90:7",
        "`ordered`",
        "in one file",
    ] {
        assert!(error.contains(part), "{error}");
    }
}
