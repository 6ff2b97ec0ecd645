//! What `install` and `dist` lay out, as plain clang, CMake and MPI meet it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;
use xtask::process::Run;
use xtask::{Arch, Kit, Target, bitcode, root, tools};

fn xtask(command: &str, option: &str, folder: &Path) -> Command {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask.args([command, option]).arg(folder);
    xtask
}

/// Returns the kit first, so that no command's time limit has to cover its build.
fn prepare() -> Result<(Kit, TempDir)> {
    Ok((Kit::complete()?, TempDir::with_prefix("with space ")?))
}

/// Returns a hash of each file in a folder.
fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, u64>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.is_file() {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(fs::read(&path)?);
            files.insert(path.strip_prefix(folder)?.into(), hash);
        }
    }
    Ok(files)
}

#[test]
fn installing_again_replaces_everything_or_nothing() -> Result<()> {
    let (_, prefix) = prepare()?;
    let (path, mut install) = (prefix.path(), xtask("install", "--prefix", prefix.path()));
    fs::write(path.join("mine"), "precious")?;
    install.read()?;
    let installed = contents(path)?;
    assert_eq!(fs::read(path.join("mine"))?, b"precious");

    // An older installation, and a folder in the way of a file that is replaced late.
    let (list, late) = (
        path.join("lib/lanework-files.txt"),
        path.join("vendor/rocm/ocml.bc"),
    );
    fs::write(&list, fs::read_to_string(&list)? + "lib/retired\n")?;
    fs::write(path.join("lib/retired"), "old")?;
    fs::write(path.join("clang.cfg"), "old")?;
    fs::remove_file(path.join("LICENSE"))?;
    fs::remove_file(&late)?;
    fs::create_dir(&late)?;
    let older = contents(path)?;
    let error = install.read().unwrap_err().to_string();
    assert!(
        error.contains("cannot replace vendor/rocm/ocml.bc"),
        "{error}"
    );
    assert_eq!(contents(path)?, older);

    fs::remove_dir(&late)?;
    install.read()?;
    assert_eq!(contents(path)?, installed);
    Ok(())
}

#[test]
fn an_archive_has_a_checksum_and_builds_one_program_for_several_gpus() -> Result<()> {
    let (kit, folder) = prepare()?;
    let name = concat!("lanework-", env!("CARGO_PKG_VERSION"), "-x86_64-linux");
    let run = |command: &mut Command| command.current_dir(&folder).read();
    xtask("dist", "--out", folder.path()).read()?;
    run(Command::new("sha256sum").args(["--check", &format!("{name}.tar.gz.sha256")]))?;
    run(Command::new("tar").args(["xf", &format!("{name}.tar.gz")]))?;
    let prefix = folder.path().join(name);
    assert!(fs::read_to_string(prefix.join("LICENSE"))?.contains("LLVM Exceptions"));

    // There is no Rust on this path.
    let lanework = |arguments: &[&str]| {
        let mut command = Command::new(prefix.join("bin/lanework"));
        let path = [kit.llvm.path("bin"), "/usr/bin".into(), "/bin".into()];
        command.env_clear().env("PATH", std::env::join_paths(path)?);
        run(command.args(arguments))
    };
    fs::create_dir(folder.path().join("my tests"))?;
    fs::copy(
        root().join("examples/dot.c"),
        folder.path().join("my tests/dot.c"),
    )?;
    assert!(!lanework(&["doctor"])?.contains("MISSING"));
    assert!(lanework(&["run", "--sim"])?.starts_with("dot product 99990000, "));
    assert!(lanework(&["test", "my tests", "--arch=gfx90a", "--sim"])?.starts_with("passed "));
    assert!(lanework(&["profile", "my tests/dot.c"])?.contains("main at my tests/dot.c:"));
    let completions =
        fs::read_to_string(prefix.join("share/bash-completion/completions/lanework"))?;
    assert!(completions.contains("--callgrind"));

    // The docs offer this in place of a link to `clang.cfg`.
    let mine = folder.path().join("mine.cfg");
    fs::write(&mine, format!("@\"{}/clang.cfg\"\n", prefix.display()))?;
    let by_name = ["--offload-arch=sm_90,gfx90a,gfx1100"];
    let by_triple = [
        "-fopenmp-targets=nvptx64-nvidia-cuda,amdgcn-amd-amdhsa",
        "-Xopenmp-target=nvptx64-nvidia-cuda",
        "-march=sm_90",
        "-Xopenmp-target=amdgcn-amd-amdhsa",
        "-march=gfx90a",
    ];
    for (flags, count) in [(&by_name[..], 3), (&by_triple, 2)] {
        let mut clang = kit.llvm.tool("clang");
        let config = if count == 3 {
            prefix.join("clang.cfg")
        } else {
            mine.clone()
        };
        clang.arg("--config").arg(config);
        clang.args(["-O2", "-Wall", "-Werror", "-fopenmp"]);
        run(clang.args(flags).arg(root().join("examples/dot.c")))?;
        for arch in &Arch::SIMULATED[..count] {
            let mut simulator = Command::new(prefix.join("bin/lanework-sim"));
            let out = run(simulator.args(["--arch", arch.name, "./a.out"]))?;
            assert!(out.starts_with("dot product 99990000, "), "{out}");
        }
    }

    let mut clang = kit.llvm.tool("clang");
    clang.arg(format!("--config={}/checked.cfg", prefix.display()));
    clang.args(["-O2", "-Wall", "-Werror", "-fopenmp"]);
    run(clang.args(by_triple).arg(root().join("examples/dot.c")))?;
    for arch in &Arch::SIMULATED[..2] {
        let mut simulator = Command::new(prefix.join("bin/lanework-sim"));
        simulator.args(["--arch", arch.name, "--break", "ompd_bp_parallel_begin"]);
        let output = simulator.arg("./a.out").current_dir(&folder).capture()?;
        let errors = String::from_utf8(output.stderr)?;
        assert!(errors.contains("parallel region at dot.c:"), "{errors}");
    }
    Ok(())
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn a_second_build_gives_the_same_bitcode() -> Result<()> {
    let (kit, folder) = prepare()?;
    for target in Target::ALL {
        for variant in bitcode::Variant::ALL {
            kit.with(variant)
                .build_runtime_into(target, folder.path())?;
            assert!(bitcode::archive(folder.path(), target, variant).exists());
        }
    }
    for name in contents(folder.path())?.keys() {
        let built = fs::read(kit.dir.join(name))?;
        assert!(built == fs::read(folder.path().join(name))?, "{name:?}");
    }
    Ok(())
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn cmake_builds_a_static_library_and_ctest_runs_the_simulator() -> Result<()> {
    let (kit, folder) = prepare()?;
    let cmake = tools::program("cmake", &["cmake"])?;
    tools::program("make", &["make"])?;
    let (prefix, build) = (folder.path().join("the kit"), folder.path().join("build"));
    xtask("install", "--prefix", &prefix).read()?;
    let mut configure = Command::new(&cmake);
    configure
        .env("CC", kit.llvm.path("bin/clang"))
        .env("CXX", kit.llvm.path("bin/clang++"))
        .env("CMAKE_PREFIX_PATH", &prefix)
        .arg("-DCMAKE_BUILD_TYPE=Release")
        .args([
            "-S".as_ref(),
            &*root().join("examples/cmake"),
            "-B".as_ref(),
            &build,
        ]);
    configure.read()?;
    Command::new(&cmake).arg("--build").arg(&build).read()?;
    let mut ctest = Command::new(cmake.with_file_name("ctest"));
    let out = ctest.current_dir(&build).arg("--verbose").read()?;
    assert!(
        out.contains("norms.sm_90") && out.contains("norms.gfx90a"),
        "{out}"
    );
    assert_eq!(out.matches("squared norm 1533300\n").count(), 2, "{out}");

    let error = configure
        .arg("-DLANEWORK_ARCHITECTURES=")
        .read()
        .unwrap_err();
    assert!(error.to_string().contains("names no GPU"), "{error}");
    Ok(())
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn cmake_builds_fortran() -> Result<()> {
    const PROJECT: &str = "cmake_minimum_required(VERSION 3.24)
project(sums Fortran)
find_package(Lanework REQUIRED)
add_executable(sums sums.F90)
target_link_libraries(sums PRIVATE Lanework::offload)
enable_testing()
lanework_add_test(NAME sums COMMAND sums)
";
    let (kit, folder) = prepare()?;
    let cmake = tools::program("cmake", &["cmake"])?;
    tools::program("make", &["make"])?;
    let source = root().join("bitcode-tests/programs/fortran/fortran_critical.F90");
    fs::copy(source, folder.path().join("sums.F90"))?;
    fs::write(folder.path().join("CMakeLists.txt"), PROJECT)?;
    let run = |program: &Path, arguments: &[&str]| {
        Command::new(program)
            .current_dir(&folder)
            .env("FC", kit.llvm.path("bin/flang"))
            .env("CMAKE_PREFIX_PATH", &kit.dir)
            .args(arguments)
            .read()
    };
    run(&cmake, &["-DLANEWORK_ARCHITECTURES=sm_90;gfx90a", "."])?;
    run(&cmake, &["--build", "."])?;
    let out = run(&cmake.with_file_name("ctest"), &["--verbose"])?;
    assert_eq!(out.matches(": ok\n").count(), 2, "{out}");
    Ok(())
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn each_mpi_rank_takes_its_own_device() -> Result<()> {
    let (kit, folder) = prepare()?;
    let mut mpicc = Command::new(tools::program("mpicc.mpich", &["mpich", "libmpich-dev"])?);
    mpicc
        .current_dir(&folder)
        .env("MPICH_CC", kit.llvm.path("bin/clang"));
    mpicc.arg(format!("--config={}", kit.config().display()));
    mpicc.args([
        "-O2",
        "-Wall",
        "-Werror",
        "-fopenmp",
        "--offload-arch=sm_90,gfx90a",
    ]);
    mpicc.arg(root().join("examples/mpi_sum.c")).read()?;
    for arch in ["sm_90", "gfx90a"] {
        let mut mpirun = Command::new("mpirun.mpich");
        mpirun
            .current_dir(&folder)
            .args(["-n", "2"])
            .arg(kit.simulator());
        let out = mpirun
            .args(["--arch", arch, "--devices=2", "./a.out"])
            .read()?;
        let mut lines: Vec<_> = out.lines().collect();
        lines.sort();
        let expected = [
            "rank 0 of 2, on device 0: 24995000 of 49995000",
            "rank 1 of 2, on device 1: 25000000 of 49995000",
        ];
        assert_eq!(lines, expected);
    }
    Ok(())
}
