//! Checks of ordinary C and C++ that take more than one build of a program.

use bitcode_tests::{Built, KIT, expect_ok};
use xtask::process::Run;
use xtask::suite::Program;
use xtask::{Arch, root};

fn build(file: &str, arch: Arch, flags: &[&str]) -> anyhow::Result<Built> {
    let path = root().join("bitcode-tests/programs/output").join(file);
    Built::new(&Program::at(&path)?, arch, flags)
}

#[test]
fn long_double_stops_the_build_at_its_line() {
    for (arch, level) in [(Arch::GFX1100, "-O0"), (Arch::GFX90A, "-O2")] {
        let built = build("long_double.cpp", arch, &[level, "-g"]);
        let error = format!("{:#}", built.err().unwrap());
        let message = "long_double.cpp:4: a GPU cannot compute in `long double`";
        assert!(
            error.contains("lanework:") && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_simd_loop_draws_no_warning() {
    let source = root().join("bitcode-tests/programs/c/library_numbers.c");
    let folder = tempfile::tempdir().unwrap();
    let flags = [
        "-O2",
        "-c",
        "-Wall",
        "-Werror",
        "-Wno-unused-command-line-argument",
    ];
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let mut clang = KIT.compile(
            arch,
            std::slice::from_ref(&source),
            &flags,
            &folder.path().join("o"),
        );
        clang.arg("-I").arg(root().join("bitcode-tests/programs"));
        clang.read().unwrap();
    }
}

#[test]
fn a_static_library_may_be_named_twice() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        let flags = ["-O2", "-c", "-Wno-unused-command-line-argument"];
        let part = build("archive/part.cpp", arch, &flags).unwrap();
        let [object, archive] = ["o", "a"].map(|it| part.path().with_extension(it));
        std::fs::rename(part.path(), &object).unwrap();
        KIT.llvm.archive(&archive, &[object]).unwrap();
        let archive = archive.to_str().unwrap();
        let built = build("archive/main.cpp", arch, &["-O2", archive, archive]).unwrap();
        expect_ok(&mut built.simulate(&[])).unwrap();
    }
}

fn run_longest_loops(arch: Arch, arguments: &[&str]) {
    let built = build("longest_loops.c", arch, &["-O2"]).unwrap();
    expect_ok(built.simulate(&["--no-checks"]).args(arguments)).unwrap();
}

#[test]
fn a_loop_in_chunks_may_be_as_long_as_its_counter_allows() {
    for arch in [Arch::SM_90, Arch::GFX90A] {
        run_longest_loops(arch, &[]);
    }
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn a_loop_of_single_iterations_may_be_as_long_as_its_counter_allows() {
    run_longest_loops(Arch::GFX90A, &["grid"]);
    run_longest_loops(Arch::GFX90A, &["team"]);
}
