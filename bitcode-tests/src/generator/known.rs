//! The shapes that are known to fail through faults of the compiler. Programs leave them out, unless
//! they are asked for by name.

use anyhow::{Result, ensure};

use super::directive::Directive;
use super::directive::Leaf::*;
use super::scope::{Origin, Variable};
use super::sharing::{Role, Sharing};

/// Something that the generator is about to write.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Directive(&'a Directive),
    Role(&'a Directive, &'a Variable, Role),
    /// The argument of a `default` clause.
    Default(&'a Directive, &'a Sharing, &'a str),
    /// A reduction of an array section that does not start at 0.
    InnerSection,
}

struct Shape {
    name: &'static str,
    reason: &'static str,
    matches: fn(Subject) -> bool,
}

const KNOWN: &[Shape] = &[
    Shape {
        name: "default-with-mapped",
        reason: "beside `default(private)` or `(firstprivate)`, a mapped scalar is shared as its address",
        matches: |subject| {
            let Subject::Default(directive, sharing, "private" | "firstprivate") = subject else {
                return false;
            };
            let is_hit = |(variable, role): &(Variable, Role)| {
                variable.origin == Origin::Mapped
                    && variable.ty.is_scalar()
                    && *role != Role::Unused
            };
            !directive.has(Target) && sharing.roles.iter().any(is_hit)
        },
    },
    Shape {
        name: "inner-section",
        reason: "the copy of a reduced `a[1:2]` is read misaligned, or on AMD from below the stack",
        matches: |subject| matches!(subject, Subject::InnerSection),
    },
    Shape {
        name: "taskloop-first-and-last",
        reason: "`taskloop` loses the last value of a variable that is also firstprivate",
        matches: |subject| {
            matches!(subject, Subject::Role(directive, _, Role::FirstAndLastprivate)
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
    Shape {
        name: "copy-of-local",
        reason: "a construct that forks no threads uses a local whose address is taken as its own copy",
        matches: |subject| {
            matches!(subject, Subject::Role(directive, variable, role)
                if role.makes_copy() && matches!(variable.origin, Origin::Local | Origin::Clause(_))
                    && !directive.has_any(&[Teams, Parallel, Task, Taskloop]))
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
