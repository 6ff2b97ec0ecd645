//! The shapes that are known to fail through faults of the compiler. Programs leave them out, unless
//! they are asked for by name.

use anyhow::{Result, ensure};

use super::directive::Directive;
use super::directive::Leaf::*;
use super::sharing::Role;

/// Something that the generator is about to write.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Directive(&'a Directive),
    Role(&'a Directive, Role),
}

struct Shape {
    name: &'static str,
    reason: &'static str,
    matches: fn(Subject) -> bool,
}

const KNOWN: &[Shape] = &[
    Shape {
        name: "taskloop-first-and-last",
        reason: "`taskloop` loses the last value of a variable that is also firstprivate, and is refused",
        matches: |subject| {
            matches!(subject, Subject::Role(directive, Role::FirstAndLastprivate)
                if directive.has(Taskloop))
        },
    },
    Shape {
        name: "taskloop-simd-if",
        reason: "a variable in `if(simd: ...)` on `taskloop simd` can crash clang",
        matches: |subject| {
            matches!(subject, Subject::Directive(directive)
                if directive.has(Taskloop) && directive.has_clause("if(simd")
                    && !directive.has_clause("if(simd: false"))
        },
    },
];

/// The known failing shapes that programs may have. The default is none.
#[derive(Clone, Default)]
pub struct Shapes {
    included: Vec<String>,
}

impl Shapes {
    /// Reads names between commas, or `all`.
    pub fn including(names: &str) -> Result<Self> {
        let included: Vec<_> = names.split_terminator(',').map(String::from).collect();
        for name in &included {
            let list = KNOWN
                .iter()
                .map(|s| format!("\n  {}: {}", s.name, s.reason));
            ensure!(
                name == "all" || KNOWN.iter().any(|shape| shape.name == name),
                "there is no shape called `{name}`. Name `all`, or some of these:{}",
                list.collect::<String>()
            );
        }
        Ok(Self { included })
    }

    pub(super) fn exclude(&self, subject: Subject) -> bool {
        let is_included = |name| self.included.iter().any(|n| n == name || n == "all");
        let mut shapes = KNOWN.iter();
        shapes.any(|shape| !is_included(shape.name) && (shape.matches)(subject))
    }
}
