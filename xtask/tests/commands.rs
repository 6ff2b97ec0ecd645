//! Uses the commands as a user would.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use xtask::process::{LONG, Run};
use xtask::{Kit, root};

const ANSWER: &str = "dot product 99990000, ";

fn xtask(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(arguments);
    command
}

/// Returns the exit status, standard output and standard error.
fn outcome(command: &mut Command) -> (i64, String, String) {
    let piped = std::process::Stdio::piped;
    let output = command
        .stdout(piped())
        .stderr(piped())
        .finish(LONG)
        .unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[track_caller]
fn refused(command: &mut Command, words: &[&str]) {
    let (status, out, errors) = outcome(command);
    assert!(status != 0 && out.is_empty(), "{out}{errors}");
    assert!(words.iter().all(|word| errors.contains(word)), "{errors}");
}

fn scratch() -> TempDir {
    TempDir::with_prefix("with space's $HOME ").unwrap()
}

fn write(folder: &TempDir, name: &str, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    path
}

#[test]
fn run_with_no_file_runs_the_example() {
    let (status, out, errors) = outcome(&mut xtask(&["run", "--sim"]));
    assert!(
        status == 0 && out.starts_with(ANSWER) && out.lines().count() == 1,
        "{out}{errors}"
    );
    assert!(
        errors.contains("running on the sm_90 simulator"),
        "{errors}"
    );
}

#[test]
fn run_can_use_the_checked_runtime() {
    let folder = scratch();
    let text = "#include <omp.h>\nint main() {\n  omp_lock_t lock;\n  omp_init_lock(&lock);\n\
                #pragma omp target map(alloc : lock)\n  {\n    ::omp_init_lock(&lock);\n\
                ::omp_unset_lock(&lock);\n  }\n  omp_destroy_lock(&lock);\n}\n";
    let file = write(&folder, "a lock.cpp", text);
    refused(
        xtask(&["run", "--sim", "--checked"]).arg(file),
        &[
            "a lock.cpp:8: team 0, thread",
            "a lock that it does not hold",
        ],
    );
}

#[test]
fn run_takes_c_and_cpp_and_passes_on_flags_output_and_status() {
    let folder = scratch();
    let kernel = "#include <omp.h>\r\nint on_device(void) {\r\n  int device = 0;\r\n\
                  #pragma omp target map(device)\r\n  device = !omp_is_initial_device();\r\n\
                  return device;\r\n}\r\n";
    let main = "#include <iostream>\nextern \"C\" int on_device();\n\
                int main() { std::cout << TEXT << on_device(); return 42; }\n";
    write(&folder, "the kernel.c", kernel);
    write(&folder, "main.cpp", main);
    for arch in ["sm_90", "gfx1100"] {
        let mut command = xtask(&[
            "run",
            "the kernel.c",
            "main.cpp",
            "--arch",
            arch,
            "--seed",
            "3",
        ]);
        command
            .args(["--", "-O1", r#"-DTEXT="a; $b ""#])
            .current_dir(&folder);
        let (status, out, errors) = outcome(command.env("OMP_TARGET_OFFLOAD", "DISABLED"));
        assert_eq!((status, out.as_str()), (42, "a; $b 1"), "{errors}");
    }
}

#[test]
fn each_mistake_is_named_with_its_cure() {
    let folder = scratch();
    refused(
        &mut xtask(&["run", "--arch", "sm_60"]),
        &["unknown architecture `sm_60`", "sm_90", "gfx90a"],
    );
    refused(
        &mut xtask(&["run", "absent.c"]),
        &["absent.c is not a file"],
    );
    refused(
        xtask(&["run"]).args([write(&folder, "a.F90", "end\n"), write(&folder, "b.c", "")]),
        &["flang cannot compile C"],
    );
    let broken = write(&folder, "broken.c", "int main(void) { return nothing; }\n");
    refused(
        xtask(&["run"]).arg(broken),
        &["undeclared identifier", "did not compile"],
    );
    refused(
        xtask(&["run", "--sim"]).env("CUDA_PATH", folder.path()),
        &["CUDA_PATH", "ptxas", "unset"],
    );
    refused(
        xtask(&["run", "--arch", "gfx90a"]).env("ROCM_PATH", folder.path()),
        &["ROCM_PATH", "unset"],
    );
    refused(
        xtask(&["run"]).env("LANEWORK_CLANG", "no-such-clang"),
        &["LANEWORK_CLANG", "unset"],
    );
    refused(
        xtask(&["run"]).env("PATH", folder.path()),
        &["clang 22 is missing", "clang-22"],
    );

    let old = write(&folder, "clang", "#!/bin/sh\necho 19.1.7\n");
    fs::set_permissions(&old, fs::Permissions::from_mode(0o755)).unwrap();
    refused(
        xtask(&["run"]).env("LANEWORK_CLANG", old),
        &["19.1.7", "older", "clang 22"],
    );
    refused(
        xtask(&["run"]).env("PATH", folder.path()),
        &["19.1.7", "older", "clang-22"],
    );
}

#[test]
fn the_doctor_names_what_is_there_and_the_cure_for_what_is_not() {
    let (folder, _kit) = (scratch(), Kit::complete().unwrap());
    let (status, out, errors) = outcome(&mut xtask(&["doctor"]));
    let is_well = status == 0 && !out.contains("MISSING");
    assert!(is_well && out.contains("clang        22."), "{out}{errors}");
    assert!(out.contains("found    plugin "), "{out}");

    let newer = folder.path().join("clang-23");
    fs::write(&newer, "#!/bin/sh\necho 23.1.0\n").unwrap();
    fs::set_permissions(&newer, fs::Permissions::from_mode(0o755)).unwrap();
    let (status, out, _) = outcome(xtask(&["doctor"]).env("LANEWORK_CLANG", &newer));
    let is_named = out.contains("23.1.0") && out.contains("cannot load the plugin");
    assert!(status != 0 && is_named, "{out}");
    fs::remove_file(newer).unwrap();

    let kits = folder.path().join("elsewhere");
    fs::create_dir_all(kits.join("lanework/lib")).unwrap();
    fs::write(kits.join("lanework/lib/liblanework-plugin.so"), "damaged").unwrap();
    let (status, out, _) = outcome(xtask(&["doctor"]).env("CARGO_TARGET_DIR", &kits));
    let is_named = out.contains("MISSING  plugin       clang cannot load");
    assert!(status != 0 && is_named, "{out}");

    let mut doctor = xtask(&["doctor"]);
    let (status, out, errors) = outcome(doctor.env("CUDA_PATH", folder.path()));
    let is_named = out.contains("MISSING  CUDA         CUDA_PATH is");
    assert!(
        status == 0 && is_named && errors.contains("only one vendor"),
        "{out}{errors}"
    );
    assert_ne!(outcome(doctor.env("ROCM_PATH", folder.path())).0, 0);

    let (status, out, _) = outcome(xtask(&["doctor"]).env("PATH", folder.path()));
    assert!(status != 0 && out.contains("on Debian: clang-22"), "{out}");
}

#[test]
fn an_installation_can_be_moved_and_serves_plain_clang() {
    let (folder, llvm) = (scratch(), Kit::complete().unwrap().llvm);
    let (first, prefix) = (
        folder.path().join("first"),
        folder.path().join("moved here"),
    );
    xtask(&["install", "--prefix"]).arg(&first).read().unwrap();
    fs::rename(first, &prefix).unwrap();
    for entry in walkdir::WalkDir::new(&prefix) {
        assert!(!entry.unwrap().path_is_symlink());
    }

    // A toolkit as NVIDIA ships it, whose ptxas keeps the PTX only if there are line tables.
    let plain_cuda = folder.path().join("cuda");
    fs::create_dir_all(plain_cuda.join("bin")).unwrap();
    for part in ["include", "lib64", "nvvm", "bin/nvlink"] {
        symlink(prefix.join("vendor/cuda").join(part), plain_cuda.join(part)).unwrap();
    }
    symlink(
        prefix.join("vendor/cuda/libexec/ptxas"),
        plain_cuda.join("bin/ptxas"),
    )
    .unwrap();
    let plain_cuda = format!("--cuda-path={}", plain_cuda.display());

    let builds: [(&str, &[&str]); 5] = [
        ("sm_90", &[]),
        ("sm_90", &["-O2", "-fno-offload-lto"]),
        ("sm_90", &["-O2", "-gline-tables-only", &plain_cuda]),
        ("gfx90a", &["-O2"]),
        ("gfx1100", &[]),
    ];
    for (arch, flags) in builds {
        let mut clang = llvm.tool("clang");
        clang
            .current_dir(&folder)
            .arg(format!("--config={}/clang.cfg", prefix.display()));
        clang
            .args([
                "-Wall",
                "-Werror",
                "-fopenmp",
                &format!("--offload-arch={arch}"),
            ])
            .args(flags);
        clang.arg(root().join("examples/dot.c")).read().unwrap();
        let mut simulator = Command::new(prefix.join("bin/lanework-sim"));
        let out = simulator
            .current_dir(&folder)
            .args(["--arch", arch, "./a.out"])
            .read()
            .unwrap();
        assert!(out.starts_with(ANSWER), "{out}");
    }
}

/// Runs a bundle's script where the simulator stands in for a driver with no development package.
fn run_bundle(script: &Path, kit: &Kit, settings: &[(&str, &str)]) -> (i64, String, String) {
    let drivers = tempfile::tempdir().unwrap();
    symlink(
        kit.dir.join("lib/sim/cuda/libcuda.so"),
        drivers.path().join("libcuda.so.1"),
    )
    .unwrap();
    let start = drivers.path().join("start");
    fs::write(&start, "#!/bin/sh\nLD_LIBRARY_PATH=${0%/*} exec \"$1\"\n").unwrap();
    fs::set_permissions(&start, fs::Permissions::from_mode(0o755)).unwrap();
    let mut simulator = Command::new(kit.simulator());
    outcome(
        simulator
            .envs(settings.iter().copied())
            .args(["--arch", "sm_90"])
            .arg(start)
            .arg(script),
    )
}

#[test]
fn a_bundle_needs_only_the_driver_and_the_c_library() {
    let (folder, kit) = (scratch(), Kit::complete().unwrap());
    let bundle = folder.path().join("bundle");
    xtask(&["bundle", "--only", "reduce_complex", "--out"])
        .arg(&bundle)
        .read()
        .unwrap();
    let (status, out, errors) = run_bundle(&bundle.join("run"), &kit, &[]);
    assert!(
        status == 0 && out.ends_with("2 passed, 0 failed\n"),
        "{out}{errors}"
    );

    let gzip = |option: &str, file: &Path| {
        Command::new("gzip")
            .args([option, "-k"])
            .arg(file)
            .read()
            .unwrap()
    };
    gzip("-d", &bundle.join("programs/reduce_complex-O2.gz"));
    let mut ldd = Command::new("ldd");
    ldd.env("LD_LIBRARY_PATH", bundle.join("lib"))
        .arg(bundle.join("programs/reduce_complex-O2"));
    for line in ldd
        .read()
        .unwrap()
        .lines()
        .filter(|line| line.contains(" => "))
    {
        let is_c_library = ["libc.so", "libm.so"]
            .iter()
            .any(|name| line.contains(name));
        assert!(
            is_c_library || line.contains(bundle.to_str().unwrap()),
            "{line}"
        );
    }

    let failing = bundle.join("programs/reduce_complex-O3");
    fs::write(&failing, "#!/bin/sh\nexit 7\n").unwrap();
    gzip("-f", &failing);
    let (status, out, _) = run_bundle(&bundle.join("run"), &kit, &[]);
    assert!(
        status == 1 && out.contains("reduce_complex-O3 (exit status 7)"),
        "{out}"
    );

    write(&folder, "precious", "");
    refused(
        xtask(&["bundle", "--out"]).arg(folder.path()),
        &["is not a bundle"],
    );
}

#[test]
#[ignore = "slow: `--full` runs it"]
fn a_bundle_times_a_kernel_on_both_grids_and_checks_its_result() {
    let (folder, kit) = (scratch(), Kit::complete().unwrap());
    let bundle = folder.path().join("bundle");
    let mut make = xtask(&["bundle", "--no-peer", "--only", "row_sums", "--out"]);
    make.arg(&bundle).read().unwrap();
    let settings = [("LANEWORK_SIZES", "4096"), ("NVCC", "no-such-nvcc")];
    let (times, script) = (
        folder.path().join("times.json"),
        folder.path().join("start"),
    );
    // The toolkit's stub would be found before the driver.
    fs::create_dir(folder.path().join("stubs")).unwrap();
    write(&folder, "stubs/libcuda.so", "");
    let start = "#!/bin/sh\nhere=${0%/*}\nLD_LIBRARY_PATH=$here/stubs:$LD_LIBRARY_PATH \\\n\
        exec \"$here/bundle/bench\" \"$here/times.json\"\n";
    fs::write(&script, start).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let bench = |settings: &[_]| {
        let (status, _, errors) = run_bundle(&script, &kit, settings);
        let report = xtask(&["bench", "--times"]).arg(&times).read().unwrap();
        let words: Vec<_> = report.split(' ').filter(|it| !it.is_empty()).collect();
        (status, words.join(" "), errors)
    };

    let (status, out, errors) = bench(&settings);
    assert!(
        status == 0 && out.contains("These are NOT times"),
        "{out}{errors}"
    );
    // On the simulator a microsecond is a thousand instructions, and fewer teams run fewer.
    let [usual, best] = ["default", "best"].map(|grid| {
        let start = format!("| row_sums | 4096 | {grid} | ");
        let cell = out
            .lines()
            .find_map(|line| line.strip_prefix(&start))
            .unwrap();
        cell.split(' ').next().unwrap().parse::<f64>().unwrap()
    });
    assert!(0.0 < best && best < usual, "{out}");

    let (status, out, _) = bench(&[settings[0], settings[1], ("LANEWORK_DEADLINE", "0")]);
    assert!(
        status == 1 && out.contains("| default | out of time |"),
        "{out}"
    );

    let wrong = "#!/bin/sh\necho got 1, expected 2; exit 1\n";
    fs::write(bundle.join("benchmark/lanework/row_sums"), wrong).unwrap();
    let (status, out, _) = bench(&settings);
    assert!(status == 1 && out.contains("| default | wrong |"), "{out}");
}

/// A machine that lends a GPU may take no more than 64 MiB. The command refuses to come near that.
#[test]
#[ignore = "slow: `--full` runs it"]
fn the_whole_bundle_is_small() {
    let folder = scratch();
    let bundle = folder.path().join("bundle");
    xtask(&["bundle", "--out"]).arg(&bundle).show().unwrap();
    let files = walkdir::WalkDir::new(bundle).into_iter();
    let bytes: u64 = files.map(|it| it.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 40 << 20, "{bytes} bytes");
}

#[test]
fn bench_saves_a_row_for_each_runtime() {
    let folder = scratch();
    let file = folder.path().join("rows.json");
    let mut bench = xtask(&["bench", "--quick", "--only", "absent", "--arch", "sm_90"]);
    refused(&mut bench, &["no benchmark called", "triad"]);
    refused(
        &mut xtask(&["bench", "--size", "5000"]),
        &["multiple of 4096"],
    );
    refused(
        &mut xtask(&["bench", "--record", "--only", "dot"]),
        &["cannot be used"],
    );

    let mut bench = xtask(&[
        "bench", "--quick", "--only", "dot", "--arch", "sm_90", "--json",
    ]);
    let (status, out, errors) = outcome(bench.arg(&file));
    assert!(
        status == 0 && out.contains("Geometric mean"),
        "{out}{errors}"
    );
    let rows: Vec<serde_json::Value> = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let runtimes: Vec<_> = rows
        .iter()
        .map(|row| row["runtime"].as_str().unwrap())
        .collect();
    let rivals = ["plain", "plain", "peer", "peer", "native", "native"];
    assert_eq!(runtimes, [&["lanework"; 3][..], &rivals].concat());
    for row in &rows {
        assert!(row["kernel"] == "dot" && row["arch"] == "sm_90", "{row}");
        let ours = rows
            .iter()
            .find(|it| it["setting"] == row["setting"])
            .unwrap();
        assert!(row["warp_instructions"].as_u64() > Some(0) && row["teams"] == ours["teams"]);
    }
}
