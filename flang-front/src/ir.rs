//! A module as the text that flang 22 prints, where each instruction is one line.
//!
//! LLVM verifies the mended text when it reads it.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result};

/// Declares patterns that are compiled when they are first used.
macro_rules! patterns {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $pattern:expr;)*) => {$(
        $(#[$doc])*
        $visibility static $name: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($pattern).expect("the patterns are valid")
        });
    )*};
}

pub(crate) use patterns;

patterns! {
    /// A function or a global. The name keeps its quotes.
    GLOBAL = r#"@([\w.$-]+|"[^"]*")"#;
}

pub struct Function {
    pub name: String,
    pub header: String,
    pub body: Vec<String>,
}

pub struct Module {
    /// The lines outside definitions.
    pub rest: Vec<String>,
    pub functions: Vec<Function>,
}

/// A call instruction.
pub struct Call<'a> {
    /// A name with its `@`, or a value with its `%`.
    pub callee: &'a str,
    /// Each with its type.
    pub arguments: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let instruction = line.split_once(" = ").map_or(line, |(_, right)| right);
        let rest = instruction.trim_start().trim_start_matches("tail ");
        let rest = rest.strip_prefix("call ")?;
        let start = rest.find(['@', '%']).filter(|_| !rest.contains(" asm "))?;
        let open = start + rest[start..].find('(')?;
        // The result's type may have a name.
        let callee = rest[start..open].rsplit(' ').next()?;
        let arguments = split_list(&rest[open + 1..]).0;
        Some(Self { callee, arguments })
    }

    /// Returns an argument without its type.
    pub fn value(&self, index: usize) -> &'a str {
        self.arguments.get(index).map_or("", |typed| value(typed))
    }
}

/// Returns the last word of an operand, which unless it is an expression is its value.
pub fn value(operand: &str) -> &str {
    operand.rsplit(' ').next().unwrap_or_default()
}

/// Splits at the commas outside brackets. Also returns what follows the list's closing bracket.
pub fn split_list(text: &str) -> (Vec<&str>, &str) {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    let mut end = text.len();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' if depth == 0 => {
                end = at;
                break;
            }
            b')' | b']' | b'}' | b'>' => depth -= 1,
            b',' if depth == 0 => {
                items.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    items.extend(Some(text[start..end].trim()).filter(|last| !last.is_empty()));
    (items, text.get(end + 1..).unwrap_or_default())
}

/// Returns the parameters in the first line of a definition or declaration, and what follows them.
fn signature(header: &str) -> Option<(Vec<&str>, &str)> {
    Some(split_list(header.get(GLOBAL.find(header)?.end() + 1..)?))
}

/// Returns the name of the block that a line starts.
pub fn label(line: &str) -> Option<&str> {
    (!line.starts_with(' ')).then_some(line.split_once(':')?.0)
}

impl Function {
    /// Parses a definition that ends in its `}`.
    pub fn parse<'a>(header: &str, lines: impl Iterator<Item = &'a str>) -> Result<Self> {
        let name = GLOBAL.find(header).context("a function has no name")?;
        let body = lines.take_while(|&line| line != "}");
        Ok(Self {
            name: name.as_str().to_owned(),
            header: header.to_owned(),
            body: body.filter(|l| !l.is_empty()).map(String::from).collect(),
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let (parameters, _) = signature(&self.header).unwrap_or_default();
        parameters.into_iter().map(value)
    }

    /// Returns the group of attributes, which names the processor, as `#N`.
    pub fn attributes(&self) -> &str {
        let group = self.header.split(' ').find(|word| word.starts_with('#'));
        group.unwrap_or_default()
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.body.iter().filter_map(|line| Call::parse(line))
    }

    /// Returns where a new first instruction goes.
    pub fn start(&self) -> usize {
        usize::from(self.body.first().is_some_and(|line| label(line).is_some()))
    }

    /// Puts `code` in place of a line. The rest of the line's block then belongs to the last
    /// block in `code`.
    pub fn splice(&mut self, at: usize, code: &str) {
        let old = match self.body[..at].iter().rev().find_map(|line| label(line)) {
            Some(old) => old.to_owned(),
            // A first block without a label is numbered after the parameters.
            None => {
                let is_number = |name: &&str| name[1..].parse::<u32>().is_ok();
                self.parameters().filter(is_number).count().to_string()
            }
        };
        if let Some(new) = code.lines().rev().find_map(label) {
            for phi in self.body.iter_mut().filter(|line| line.contains(" = phi ")) {
                *phi = phi.replace(&format!(", %{old} ]"), &format!(", %{new} ]"));
            }
        }
        self.body.splice(at..=at, code.lines().map(String::from));
    }
}

impl Module {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut rest, mut functions) = (Vec::new(), Vec::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if line.starts_with("define ") {
                functions.push(Function::parse(line, lines.by_ref())?);
            } else {
                rest.push(line.to_owned());
            }
        }
        Ok(Self { rest, functions })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Adds a definition, unless there is one of that name.
    pub fn define(&mut self, text: &str) {
        let mut lines = text.lines();
        let function = Function::parse(lines.next().unwrap_or_default(), lines);
        let function = function.expect("our own functions have names");
        if self.function(&function.name).is_none() {
            self.functions.push(function);
        }
    }

    /// Adds a declaration, such as `i32 @name(ptr)`, unless the function has one.
    pub fn declare(&mut self, declaration: &str) {
        let name = GLOBAL.find(declaration).map_or("", |name| name.as_str());
        if self.declaration(name).is_none() && self.function(name).is_none() {
            self.rest.push(format!("declare {declaration}"));
        }
    }

    fn declaration(&self, name: &str) -> Option<&str> {
        let call = format!("{name}(");
        let mut declarations = self.rest.iter().filter_map(|l| l.strip_prefix("declare "));
        declarations.find(|declaration| declaration.contains(&call))
    }

    /// Has the calls that `picks` go to the function `new`, which is of the same type as `old`.
    pub fn redirect(&mut self, old: &str, new: &str, picks: impl Fn(&str, &Call) -> bool) {
        let Some(declaration) = self.declaration(old).map(|it| it.replace(old, new)) else {
            return;
        };
        self.declare(&declaration);
        for Function { name, body, .. } in &mut self.functions {
            for line in body.iter_mut().filter(|line| line.contains(old)) {
                if Call::parse(line).is_some_and(|it| it.callee == old && picks(name, &it)) {
                    *line = line.replacen(old, new, 1);
                }
            }
        }
    }

    /// Returns `root`, and every function that it calls or names, directly or not.
    pub fn reach(&self, root: &str) -> BTreeSet<String> {
        let (mut found, mut open) = (BTreeSet::new(), vec![root]);
        while let Some(name) = open.pop() {
            if !found.insert(name.to_owned()) {
                continue;
            }
            for call in self.function(name).into_iter().flat_map(Function::calls) {
                let named = (0..call.arguments.len()).map(|index| call.value(index));
                open.extend(named.filter(|name| self.function(name).is_some()));
                open.push(call.callee);
            }
        }
        found
    }

    /// flang marks no function, so LLVM could move a call that waits for other lanes into a branch.
    /// LLVM drops the mark again where it can show that there is no such call.
    pub fn make_convergent(&mut self) {
        let is_due = |line: &&mut String| line.starts_with("declare ") && !line.contains("@llvm.");
        let headers = self.functions.iter_mut().map(|it| &mut it.header);
        for header in headers.chain(self.rest.iter_mut().filter(is_due)) {
            if let Some((_, after)) = signature(header) {
                let after = after.trim_start_matches(" unnamed_addr");
                let after = after.trim_start_matches(" local_unnamed_addr");
                header.insert_str(header.len() - after.len(), " convergent");
            }
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.rest.join("\n"))?;
        for function in &self.functions {
            writeln!(f, "{}\n{}\n}}", function.header, function.body.join("\n"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_splits_only_at_its_own_commas() {
        let line = "  %3 = call %pair @f(ptr cast (ptr @a, i8 1), { i8, i8 } %b), !dbg !4";
        let call = Call::parse(line).unwrap();
        assert_eq!((call.callee, call.value(1)), ("@f", "%b"));
        assert_eq!(call.arguments.len(), 2);
        assert!(
            Call::parse("  call void @g()")
                .unwrap()
                .arguments
                .is_empty()
        );
        assert!(Call::parse("  %call = load ptr, ptr %a").is_none());
    }

    #[test]
    fn a_phi_follows_the_end_of_a_split_block() {
        let text = "define void @f(ptr %0) {\n  old\n  br label %2\n2:\n  %3 = phi i8 [ 0, %1 ]\n}";
        let mut module = Module::parse(text).unwrap();
        module.functions[0].splice(0, "  br label %new\nnew:");
        assert!(module.to_string().contains("[ 0, %new ]"));
    }
}
