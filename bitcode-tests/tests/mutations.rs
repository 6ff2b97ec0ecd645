//! The conformance programs must notice a broken runtime.
//!
//! `cargo test -p bitcode-tests --test mutations -- --ignored --nocapture`
//!
//! Each edit is made in a copy of the checkout under `target`, where the named program then runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use xtask::process::{LONG, Run, cargo};
use xtask::{Arch, root, target_dir};

const WRONG: &str = "ended with exit code: 1:";
const RACE: &str = "lanework-sim: data race";
const UNSET: &str = "lanework-sim: uninitialised";
const PASSES: &str = "test result: ok. 1 passed";

struct Mutation {
    what: &'static str,
    /// In `device-rtl/src`.
    file: &'static str,
    /// Every occurrence of the first text becomes the second.
    edit: [&'static str; 2],
    program: &'static str,
    /// What the suite prints, for each of [`Arch::SIMULATED`].
    outcomes: [&'static str; 3],
}

const MUTATIONS: [Mutation; 6] = [
    Mutation {
        what: "a thread's depth of nesting is not initialised",
        file: "openmp/kernel.rs",
        edit: ["nesting::init();", ""],
        program: "nested_divergent",
        outcomes: [UNSET; 3],
    },
    Mutation {
        what: "AMD's active lanes are cut to 32 bits",
        file: "arch/amdgcn.rs",
        edit: ["gcn::ballot(true)", "gcn::ballot(true) & 0xffff_ffff"],
        program: "lanes",
        outcomes: [PASSES, WRONG, PASSES],
    },
    Mutation {
        what: "warps read each other's results with no barrier",
        file: "openmp/reduce/items.rs",
        edit: ["}\n            team_barrier();", "}"],
        program: "reduce_partial_warp",
        outcomes: [RACE; 3],
    },
    Mutation {
        what: "a converted kernel has no barriers between its regions",
        file: "openmp/entry/kernel.rs",
        edit: ["unsafe { Hardware::sync_block_aligned() }", ""],
        program: "compiler_gaps",
        outcomes: [RACE; 3],
    },
    Mutation {
        what: "a team releases its record only to itself",
        file: "openmp/reduce/league.rs",
        edit: ["atomic::device::release()", "atomic::block::release()"],
        program: "dot",
        // On gfx1100 both scopes have the same machine code.
        outcomes: [RACE, RACE, PASSES],
    },
    Mutation {
        what: "the last team does not acquire the records",
        file: "openmp/reduce/league.rs",
        edit: [
            "if is_last {\n            atomic::device::acquire();",
            "if is_last {",
        ],
        program: "reduce_many_teams",
        outcomes: [RACE; 3],
    },
];

/// Makes `to` equal to `from`. Files that already are keep their times, so little is rebuilt.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        let content = fs::read(from)?;
        if fs::read(to).ok() != Some(content) {
            fs::copy(from, to)?;
        }
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(to)? {
        let old = entry?;
        match (from.join(old.file_name()).exists(), old.path().is_dir()) {
            (true, _) => {}
            (false, true) => fs::remove_dir_all(old.path())?,
            (false, false) => fs::remove_file(old.path())?,
        }
    }
    for entry in fs::read_dir(from)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path != target_dir() && name != "target" && name != ".git" {
            mirror(&path, &to.join(name))?;
        }
    }
    Ok(())
}

/// A copy of the checkout, with its own build folder.
struct Mutant {
    sources: PathBuf,
    target: PathBuf,
}

impl Mutant {
    fn new() -> Result<Self> {
        let [sources, target] =
            ["sources", "build"].map(|name| target_dir().join("mutants").join(name));
        let (tools, link) = (target_dir().join("tools"), target.join("tools"));
        fs::create_dir_all(&tools)?;
        fs::create_dir_all(&target)?;
        if !link.exists() {
            std::os::unix::fs::symlink(tools, link)?;
        }
        Ok(Self { sources, target })
    }

    fn apply(&self, mutation: &Mutation) -> Result<()> {
        mirror(root(), &self.sources)?;
        let file = self.sources.join("device-rtl/src").join(mutation.file);
        let (text, [old, new]) = (fs::read_to_string(&file)?, mutation.edit);
        ensure!(
            text.contains(old),
            "{} no longer has {old:?}",
            mutation.file
        );
        Ok(fs::write(file, text.replace(old, new))?)
    }

    /// Returns all that the suite prints for one program.
    fn test(&self, program: &str, arch: Arch) -> Result<String> {
        let output = cargo("test")
            .current_dir(&self.sources)
            .env("CARGO_TARGET_DIR", &self.target)
            .args(["--workspace", "--test=conformance", "--", "--exact"])
            .arg(format!("{program}::{arch}::O2::simulator"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .finish(LONG)?;
        Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }
}

#[test]
#[ignore = "it builds everything again, and the runtime once for each edit"]
fn the_suite_fails_for_each_mutation_of_the_runtime() -> Result<()> {
    let (mutant, mut surprises) = (Mutant::new()?, 0);
    for mutation in &MUTATIONS {
        mutant.apply(mutation).context(mutation.what)?;
        println!("If {}, {} gives", mutation.what, mutation.program);
        for (arch, expected) in Arch::SIMULATED.into_iter().zip(mutation.outcomes) {
            let output = mutant.test(mutation.program, arch)?;
            if output.contains(expected) {
                println!("  on {arch}: {expected}");
            } else {
                println!("  on {arch}: NOT {expected}\n{output}");
                surprises += 1;
            }
        }
    }
    ensure!(surprises == 0, "{surprises} outcomes were unexpected");
    Ok(())
}
