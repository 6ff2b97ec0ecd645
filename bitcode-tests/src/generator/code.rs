//! Lines of C++ that are written twice: with OpenMP, and as their serial meaning.

#[derive(Default)]
pub struct Code {
    pub openmp: Vec<String>,
    pub serial: Vec<String>,
}

impl Code {
    /// Adds a line to both versions.
    pub fn line(&mut self, line: impl Into<String>) {
        let line = line.into();
        self.openmp.push(line.clone());
        self.serial.push(line);
    }

    pub fn pragma(&mut self, directive: &str) {
        self.openmp.push(format!("#pragma omp {directive}"));
    }

    pub fn append(&mut self, other: Self) {
        self.openmp.extend(other.openmp);
        self.serial.extend(other.serial);
    }

    /// Adds `body` in braces, after a `head` such as `if (x)`, which may be empty.
    pub fn braced(&mut self, head: &str, body: Self) {
        self.line(format!("{head} {{").trim_start());
        self.append(body);
        self.line("}");
    }
}

/// Joins lines, and indents them by their braces.
pub fn indent(lines: &[String]) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for line in lines {
        depth -= usize::from(line.starts_with('}'));
        if !line.starts_with('#') {
            text += &"  ".repeat(depth);
        }
        text += line;
        text += "\n";
        depth += usize::from(line.ends_with('{'));
    }
    text
}
