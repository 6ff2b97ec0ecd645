//! Blocks, and the statements that hold one.

use super::Writer;
use super::choices::Chooser;
use super::code::Code;
use super::construct::iterate;
use super::loops::Nest;
use super::scope::{Access, Cells, Place, Scope, Variable};
use super::types::Type;

/// No statement at this depth holds a block.
const DEEPEST: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Simple,
    Construct,
    Call,
    Repeat,
    Branch,
    Scratch,
    Idiom,
}

impl Writer {
    /// Writes a few local variables and statements. The caller puts them in braces.
    pub fn block(&mut self, at: &Chooser, scope: &Scope) -> Code {
        let mut scope = scope.clone();
        let mut code = Code::default();
        let mut locals = Vec::new();
        for letter in ["x", "y"] {
            let at = at.at(letter);
            if at.chance("present", 28) {
                let name = format!("{letter}{}", scope.depth);
                let ty = Type::choose(&at, true);
                let value = ty.value(&scope.expression(&at));
                code.line(format!("{} {name} = {value};", ty.name()));
                locals.push(Variable::new(name, ty, Access::Own));
            }
        }
        scope.variables.extend(locals.iter().cloned());

        let is_present = |&(slot, percent): &(u32, u32)| at.at(slot).chance("present", percent);
        let chances = [(0, 90), (1, 50), (2, 20)].into_iter();
        let slots: Vec<_> = chances.filter(is_present).map(|(slot, _)| slot).collect();
        // Teams cannot wait for each other, and threads need not if they work on different data.
        let is_split = scope.place == Place::Teams
            || (scope.place == Place::Parallel && at.chance("split", 30));
        for (place, &slot) in slots.iter().enumerate() {
            let mut own = scope.clone();
            if is_split {
                own.cells.divide(slots.len() as u32, &place.to_string());
                own.variables.retain(|variable| {
                    let is_contested = variable.access == Access::Own && variable.replication > 0;
                    !is_contested || at.at("user").pick(&variable.name, &slots) == slot
                });
            }
            own.needs_barrier = !is_split && (scope.needs_barrier || place + 1 < slots.len());
            code.append(self.statement(&at.at(slot), &own));
        }
        if is_split && scope.place == Place::Parallel && scope.needs_barrier {
            code.pragma("barrier");
        }
        for local in locals {
            code.append(self.show(&at.at(&local.name[..1]), &scope, &local.read()));
        }
        code
    }

    fn statement(&mut self, at: &Chooser, scope: &Scope) -> Code {
        let nests = u32::from(scope.depth < DEEPEST);
        let constructs = match scope.place {
            Place::Simd => 1,
            Place::Target | Place::Teams | Place::Parallel if scope.around.len() < 3 => 40,
            _ if scope.depth < 3 => 10,
            Place::Parallel => 15,
            _ => 3,
        };
        let kinds = [
            (14 + 4 * scope.depth, Kind::Simple),
            (nests * constructs, Kind::Construct),
            (nests * (2 + constructs / 5), Kind::Call),
            (nests * 2, Kind::Repeat),
            (nests, Kind::Branch),
            (nests * (1 + constructs / 14), Kind::Scratch),
            (4 * u32::from(scope.is_alone()), Kind::Idiom),
        ];
        let kind = at.weighted("kind", kinds);
        let deeper = Scope {
            depth: scope.depth + 1,
            ..scope.clone()
        };
        match kind {
            Kind::Simple => self.simple(at, scope),
            Kind::Idiom => self.idiom(at, scope),
            // Only shrinking takes this branch, which drops a statement and keeps its block.
            _ if !at.chance("kept", 100) => {
                let mut code = Code::default();
                code.braced("", self.block(&at.at("body"), &deeper));
                code
            }
            Kind::Construct => self.construct(at, scope),
            Kind::Call => self.call(at, deeper),
            Kind::Repeat => self.repeat(at, deeper),
            Kind::Branch => self.branch(at, deeper),
            Kind::Scratch => self.scratch(at, scope, deeper),
        }
    }

    /// Writes a sequential loop, such as that of time steps.
    fn repeat(&mut self, at: &Chooser, mut inner: Scope) -> Code {
        let depth = inner.depth - 1;
        let nest = Nest::choose(&at.at("loops"), 1, inner.iterations.min(3), depth);
        let number = format!("n{depth}");
        inner.variables.push(Variable::index(&number));
        inner.iterations /= nest.trips.max(1);
        inner.needs_barrier = true;
        if inner.place == Place::Teams && inner.cells.replication > 0 {
            // One team may be rounds ahead of another.
            inner.cells.divide(nest.trips, &number);
        }
        if inner.place == Place::Teams {
            let variables = &mut inner.variables;
            variables.retain(|variable| variable.access != Access::Own || variable.is_owned());
        }
        iterate(&nest, &number, self.block(&at.at("body"), &inner))
    }

    /// Writes an `if`. All members of a region take it or none, but its iterations differ.
    fn branch(&mut self, at: &Chooser, inner: Scope) -> Code {
        let head = format!("if (({}) % 3 != 0)", inner.expression(at));
        let mut code = Code::default();
        code.braced(&head, self.block(&at.at("body"), &inner));
        code
    }

    /// Writes a block whose cells are a local array, and then reads that array.
    fn scratch(&mut self, at: &Chooser, scope: &Scope, mut inner: Scope) -> Code {
        let name = format!("scratch{}", scope.depth);
        let count = at.weighted("count", [(1, 4), (u32::from(scope.is_alone()) * 2, 40)]);
        inner.cells = Cells::new(&name, count);
        let mut body = Code::default();
        body.line(format!("u32 {name}[{count}] = {{}};"));
        body.append(self.block(&at.at("body"), &inner));
        body.append(self.show(at, scope, &format!("digest({name})")));
        let mut code = Code::default();
        code.braced("", body);
        code
    }
}
