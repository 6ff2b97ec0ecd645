//! `cargo xtask test DIR`

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use xtask::process::{LONG, Run};

/// Each file, and the body of its `main`.
const PROGRAMS: [(&str, &str); 7] = [
    (
        "good & <fine>.c",
        "#pragma omp target map(x)\r\nx[0] = ANSWER;\r\nreturn x[0] - 42;",
    ),
    ("parts/main.c", "int part(void); return part();"),
    (
        "wrong.c",
        "int puts(const char *); puts(\"\\1\\377\"); return 70;",
    ),
    (
        "deep/overrun.c",
        "int *p = x;\n#pragma omp target map(p[0:1])\np[1] = 0;",
    ),
    (
        "undefined.c",
        "void absent(void);\n#pragma omp target\nabsent();",
    ),
    ("broken.cpp", "return nothing;"),
    ("notes.txt", ""),
];

/// Returns whether it succeeded, and all that it wrote.
fn test(folder: &TempDir, arguments: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.current_dir(folder).arg("test").args(arguments);
    let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = piped.finish(LONG).unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text)
}

#[test]
fn each_program_gets_its_verdict() {
    let folder = TempDir::with_prefix("with space's $HOME ").unwrap();
    for (name, body) in PROGRAMS {
        let path = folder.path().join("my tests").join(name);
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(
            path,
            format!("int main() {{ int x[2] = {{0}};\n{body}\n}}\n"),
        )
        .unwrap();
    }
    let part = folder.path().join("my tests/parts/part.c");
    fs::write(part, "int part(void) { return 0; }\n").unwrap();

    let (passed, text) = test(
        &folder,
        &["my tests", "--sim", "--junit=out.xml", "--", "-DANSWER=42"],
    );
    assert!(!passed && text.contains("4 of 6 failed"), "{text}");
    let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
    for (verdict, name, cause) in [
        ("passed", "good & <fine>.c", ""),
        ("passed", "parts", "warning: "),
        ("wrong result", "wrong.c", "exit status: 70"),
        ("checker report", "deep/overrun.c", "out of bounds"),
        ("undefined symbol", "undefined.c", "absent"),
        ("compiler failure", "broken.cpp", "undeclared identifier"),
    ] {
        let line = format!("{verdict:16} sm_90   my tests/{name}\n");
        let (_, rest) = text.split_once(&line).expect(&text);
        assert!(rest.lines().next().unwrap().contains(cause), "{text}");
        let failures = xml.matches(&format!("type=\"{verdict}\"")).count();
        assert_eq!(failures, usize::from(verdict != "passed"), "{xml}");
    }
    assert!(xml.contains(r#"tests="6""#) && xml.contains("good &amp; &lt;fine&gt;.c"));
    assert!(!xml.contains('\u{1}'));

    let only = ["my tests", "--only=undefined", "--sim", "--arch=gfx90a"];
    let (_, text) = test(&folder, &only);
    assert!(
        text.contains("undefined symbol gfx90a") && text.contains("1 of 1"),
        "{text}"
    );
    assert!(test(&folder, &["my tests/parts"]).0);

    let source = "#include <omp.h>\nint main(void) {\n#pragma omp target\n;\n\
                  return omp_get_num_devices() != 2;\n}\n";
    fs::write(folder.path().join("two.c"), source).unwrap();
    assert!(test(&folder, &["two.c", "--sim-option=--devices=2"]).0);
}

#[test]
fn a_program_that_hangs_is_stopped() {
    let folder = TempDir::new().unwrap();
    let source = "#include <unistd.h>\nint main(void) { fork(); pause(); }\n";
    fs::write(folder.path().join("hang.c"), source).unwrap();
    let (passed, text) = test(&folder, &["hang.c", "--time-limit=4"]);
    assert!(!passed && text.starts_with("time-out "), "{text}");
}

#[test]
fn mistakes_are_named() {
    let folder = TempDir::new().unwrap();
    let refused = |arguments: &[&str], words| {
        let (passed, text) = test(&folder, arguments);
        assert!(!passed && text.contains(words), "{text}");
    };
    refused(&["absent"], "cannot read absent");
    refused(&["."], "holds no source file");
    refused(&["--junit=out.xml"], "<DIR>");
    fs::write(folder.path().join("a.c"), "int main(void) {}\n").unwrap();
    refused(&[".", "--only=b.c"], "no program's path holds `b.c`");
    refused(
        &[".", "--junit=absent/out.xml"],
        "cannot write absent/out.xml",
    );
    refused(
        &[".", "--sim", "--arch=gfx942"],
        "the simulator cannot stand in",
    );
}
