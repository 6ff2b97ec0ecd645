//! `lanework profile`

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;
use xtask::process::Run;
use xtask::{Arch, Kit};

const PLANTED: &str = include_str!("profile/planted.c");
const FILE: &str = "my kernels.c";

fn prepare() -> Result<(Kit, TempDir)> {
    let folder = TempDir::with_prefix("with space's $HOME ")?;
    fs::write(folder.path().join(FILE), PLANTED)?;
    Ok((Kit::complete()?, folder))
}

fn profile(kit: &Kit, folder: &TempDir) -> Command {
    let mut command = Command::new(kit.dir.join("bin/lanework"));
    command.current_dir(folder).args(["profile", FILE]);
    command
}

fn line_marked(name: &str) -> usize {
    let mark = format!("// {name}");
    1 + PLANTED.lines().position(|it| it.ends_with(&mark)).unwrap()
}

#[test]
fn each_planted_fault_is_named_with_its_line() -> Result<()> {
    let (kit, folder) = prepare()?;
    for arch in Arch::SIMULATED {
        let options = ["--arch", arch.name, "--json=all", "--callgrind=calls"];
        let text = profile(&kit, &folder).args(options).read()?;
        let json: Value = serde_json::from_slice(&fs::read(folder.path().join("all"))?)?;
        let kernels = json["kernels"].as_array().context("no kernels")?;
        let kernel = |name: &str| {
            kernels
                .iter()
                .find(|it| it["function"] == name)
                .expect(&text)
        };
        assert!(text.lines().next().unwrap().contains("not time"), "{text}");

        for name in ["strided", "one_lane", "divergent"] {
            let (advice, line) = (&kernel(name)["advice"][0], line_marked(name));
            assert_eq!(advice["kind"], name, "{text}");
            assert_eq!(advice["source"]["line"], line, "{text}");
            assert!(text.contains(&format!("- {FILE}:{line}: ")), "{text}");
        }
        let marked: Vec<_> = text.lines().filter(|it| it.contains("<- badly")).collect();
        let place = format!("{FILE}:{} ", line_marked("strided"));
        assert!(
            matches!(marked[..], [line] if line.contains(&place)),
            "{text}"
        );

        let well_made = kernel("well_made");
        let heading = format!(
            "well_made at {FILE}:{}: 2 launches",
            line_marked("well_made")
        );
        assert!(text.contains(&heading), "{text}");
        assert_eq!(well_made["advice"], Value::Array(vec![]));
        assert!(well_made["form"].as_str().expect(&text).starts_with("SPMD"));
        assert!((4..64).contains(&well_made["resources"]["registers"].as_u64().unwrap()));
        let generic = kernel("generic");
        assert_eq!(generic["advice"][0]["kind"], "generic", "{text}");
        assert!(
            generic["reasons"].to_string().contains("recursive"),
            "{text}"
        );
        assert!(generic["counts"]["barriers"].as_u64() > Some(0));

        // Each line of counts starts with a source line and its warp instructions.
        let calls = fs::read_to_string(folder.path().join("calls"))?;
        let costs = calls.lines().filter(|it| it.starts_with(char::is_numeric));
        let drawn = costs.map(|it| it.split(' ').nth(1).unwrap().parse::<u64>().unwrap());
        let counted = kernels
            .iter()
            .filter_map(|it| it["counts"]["warp_instructions"].as_u64());
        assert_eq!(drawn.sum::<u64>(), counted.sum::<u64>());
    }
    Ok(())
}

#[test]
fn a_failure_is_named_and_loses_nothing() -> Result<()> {
    let (kit, folder) = prepare()?;
    let fails = |options: &[&str], words: &str| {
        let output = profile(&kit, &folder).args(options).capture()?;
        let errors = String::from_utf8(output.stderr)?;
        assert!(
            !output.status.success() && errors.contains(words),
            "{errors}"
        );
        anyhow::Ok(String::from_utf8(output.stdout)?)
    };
    fails(&["--json", FILE], "another use for that file")?;
    assert_eq!(fs::read_to_string(folder.path().join(FILE))?, PLANTED);
    fails(&["--callgrind=absent/calls"], "cannot write absent/calls")?;
    let text = fails(&["--arg=3"], "the program failed (exit status: 3)")?;
    assert!(text.contains("well_made at"), "{text}");

    fs::write(folder.path().join(FILE), "int main(void) {}\n")?;
    fs::write(folder.path().join("earlier"), "kept")?;
    fails(&["--json=earlier"], "ran no kernel")?;
    assert_eq!(fs::read_to_string(folder.path().join("earlier"))?, "kept");
    Ok(())
}
