//! What the plugin has said of each kernel while the program was built.

use regex_lite::Regex;

use super::model::Source;

#[derive(PartialEq)]
pub struct Remark {
    pub source: Option<Source>,
    /// The symbol that it starts with, if it is about a kernel.
    pub kernel: Option<String>,
    pub text: String,
}

/// Returns the remarks among a compiler's messages, and the other messages.
pub fn split(messages: &str) -> (Vec<Remark>, String) {
    // AMD's linker leaves out the word, and clang's own remarks have it after the place.
    let pattern = Regex::new(
        r"^(?:remark: )?(.*):(\d+):\d+: (?:remark: )?(?:(__omp_offloading_\S+) )?(.*?)(?: \[-Rpass[^]]*\])?$",
    );
    let pattern = pattern.expect("the pattern is valid");
    let is_diagnostic = |text: &str| {
        let kinds = ["warning: ", "error: ", "fatal error: ", "note: "];
        kinds.iter().any(|kind| text.contains(kind))
    };
    let (mut remarks, mut rest) = (Vec::new(), String::new());
    for line in messages.lines() {
        let Some(found) = pattern.captures(line).filter(|_| !is_diagnostic(line)) else {
            rest.extend([line, "\n"]);
            continue;
        };
        let line = found[2].parse().ok().filter(|&line| line != 0);
        let remark = Remark {
            source: line.map(|line| Source::new(&found[1], line)),
            kernel: found.get(3).map(|symbol| symbol.as_str().into()),
            text: found[4].into(),
        };
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
    (remarks, rest)
}
