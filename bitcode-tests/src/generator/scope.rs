//! What the code at one point of a program may do, so that it has no race and only one result.
//!
//! The body of `teams` or `parallel` is *replicated*: an unknown number of *members*, teams or
//! threads, each run it. All members compute the same values in their own variables. They change
//! outer variables only in constructs that share the work out, or by idempotent operators.

use super::choices::Chooser;
use super::directive::{Directive, Leaf};
use super::types::{Operator, Type};

/// The innermost region, which decides the constructs that are legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Host,
    /// The initial thread of a `target` without `teams`.
    Target,
    Teams,
    /// Directly in `teams`, in code that only one team runs.
    OneTeam,
    Parallel,
    /// An iteration, a task or a block that one thread runs.
    OneThread,
    Simd,
}

/// What keeps the updates of a shared variable apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Atomic,
    Critical,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read and write.
    Own,
    Read,
    /// Read. Bounds and clauses use it too, so it gets no private copies.
    Index,
    /// Apply the operator. The variable is a private copy of a reduction.
    Accumulate(Operator),
    /// Apply the operator under the guard.
    Guarded(Operator, Guard),
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub access: Access,
    /// How many regions replicate the current code, counted from the variable's owner.
    pub replication: u32,
}

impl Variable {
    pub fn new(name: String, ty: Type, access: Access) -> Self {
        Self {
            name,
            ty,
            access,
            replication: 0,
        }
    }

    pub fn index(name: &str) -> Self {
        Self::new(name.into(), Type::Int, Access::Index)
    }

    pub fn is_owned(&self) -> bool {
        self.access == Access::Own && self.replication == 0
    }

    pub fn is_readable(&self) -> bool {
        self.is_owned() || matches!(self.access, Access::Read | Access::Index)
    }

    pub fn read(&self) -> String {
        self.ty.read(&self.name)
    }
}

/// The elements of an array that belong to the current code. A loop divides them among its
/// iterations, so one that is lost or runs twice shows.
#[derive(Clone)]
pub struct Cells {
    pub array: String,
    /// The terms of the first element's index.
    offset: Vec<String>,
    pub count: u32,
    /// As in [`Variable`].
    pub replication: u32,
}

impl Cells {
    pub fn new(array: &str, count: u32) -> Self {
        Self {
            array: array.into(),
            offset: Vec::new(),
            count,
            replication: 0,
        }
    }

    /// Keeps one of `parts` equal parts, whose number is an expression.
    pub fn divide(&mut self, parts: u32, number: &str) {
        self.count /= parts.max(1);
        if number != "0" {
            self.offset.push(format!("{number} * {}", self.count));
        }
    }

    /// Returns the first or the last, if the current code may use them.
    pub fn choose(&self, at: &Chooser) -> Option<String> {
        if self.count == 0 || self.replication > 0 {
            return None;
        }
        let mut terms = self.offset.clone();
        let within = at.weighted("cell", [(3, 0), (1, self.count - 1)]);
        if within > 0 || terms.is_empty() {
            terms.push(within.to_string());
        }
        Some(format!("{}[{}]", self.array, terms.join(" + ")))
    }
}

#[derive(Clone)]
pub struct Scope {
    pub place: Place,
    pub variables: Vec<Variable>,
    pub cells: Cells,
    /// The directives around the code, from the outermost, through calls too.
    pub around: Vec<Directive>,
    /// The number of blocks around the code. It makes names unique.
    pub depth: u32,
    /// The most iterations that a nest of loops may have here.
    pub iterations: u32,
    /// Whether a call lies between the code and the innermost directive.
    pub is_orphaned: bool,
    /// Whether threads that share work out must meet before the code that follows.
    pub needs_barrier: bool,
    /// Whether the kernel has a call that keeps the plugin from converting it.
    pub stays_generic: bool,
    /// The file that the code is in.
    pub file: usize,
}

impl Scope {
    /// Whether a team's initial thread runs the code.
    pub fn is_alone(&self) -> bool {
        matches!(self.place, Place::Target | Place::Teams | Place::OneTeam)
    }

    /// Whether the code is in a `loop` region, which allows no atomics, tasks or OpenMP routines.
    pub fn is_concurrent(&self) -> bool {
        self.around.iter().any(Directive::is_concurrent)
    }

    /// Whether the code is outside all parallel regions.
    pub fn is_sequential(&self) -> bool {
        !self.around.iter().any(|d| d.has(Leaf::Parallel))
    }

    pub fn allows(&self, guard: Guard) -> bool {
        let is_legal = match self.place {
            Place::Host | Place::Teams | Place::OneTeam => false,
            Place::Simd => guard == Guard::Atomic,
            Place::Target | Place::Parallel | Place::OneThread => true,
        };
        is_legal && !self.is_concurrent()
    }

    /// Picks one of the variables that pass `test`.
    pub fn choose(&self, at: &Chooser, test: impl Fn(&Variable) -> bool) -> Option<&Variable> {
        let fitting = self.variables.iter().filter(|variable| test(variable));
        let names: Vec<_> = fitting.map(|variable| &variable.name).collect();
        let name = (!names.is_empty()).then(|| at.pick("variable", &names))?;
        self.variables.iter().find(|known| known.name == *name)
    }

    /// Returns an expression of type `u32` over what the code may read.
    pub fn expression(&self, at: &Chooser) -> String {
        let at = at.at("value");
        let mut terms = Vec::new();
        let mut indexes = self.variables.iter().filter(|v| v.access == Access::Index);
        if let Some(innermost) = indexes.next_back()
            && at.chance("index", 70)
        {
            terms.push(format!("{} * 2654435761u", innermost.name));
        }
        for (name, percent) in [("first", 80), ("second", 40)] {
            let at = at.at(name);
            if at.chance("present", percent) {
                let is_data = |v: &Variable| v.is_readable() && v.access != Access::Index;
                terms.extend(self.choose(&at, is_data).map(Variable::read));
            }
        }
        if at.chance("reads-cell", 20) {
            terms.extend(self.cells.choose(&at));
        }
        terms.push(at.pick("constant", &["1u", "6u", "77u", "1000u"]).into());
        terms.join(" + ")
    }
}
