//! A construct: its directive, its loops and its body.

use super::Writer;
use super::choices::Chooser;
use super::code::Code;
use super::directive::Directive;
use super::directive::Leaf::*;
use super::loops::Nest;
use super::scope::{Access, Place, Scope, Variable};
use super::sharing::{LINEAR_STEP, Role, Sharing, replication_inside};

impl Writer {
    /// Writes a construct that is legal in `scope`.
    pub fn construct(&mut self, at: &Chooser, scope: &Scope) -> Code {
        self.write(at, scope, Directive::choose(at, scope))
    }

    fn write(&mut self, at: &Chooser, scope: &Scope, mut directive: Directive) -> Code {
        let nest = choose_nest(at, scope, &mut directive);
        let trips = nest.as_ref().map_or(1, |nest| nest.trips);
        if directive.has(Task) && at.chance("chained", 35) {
            let chain = format!("depend(inout: {}[0])", scope.cells.array);
            directive.clauses.push(chain);
        }
        let sharing = Sharing::choose(&at.at("sharing"), scope, &directive, trips);
        let mut clauses = sharing.clauses(&at.at("sharing"), scope, &directive);

        let number = format!("n{}", scope.depth);
        let mut inner = enter(scope, &directive, &sharing);
        if nest.is_some() {
            inner.variables.push(Variable::index(&number));
            inner.cells.divide(trips, &number);
            inner.iterations /= trips.max(1);
        }
        let body = self.body(at, &inner, &sharing, (&number, trips));

        let mut code = Code::default();
        let (member, members) = match scope.place {
            Place::Teams => ("team()", "teams()"),
            _ => ("thread()", "threads()"),
        };
        match (directive.leaves[0], nest) {
            (LastMember, _) => code.braced(&format!("if ({member} == {members} - 1)"), body),
            (ByHand, _) => {
                let advance = format!("{number} += {members}");
                let head = format!("for (int {number} = {member}; {number} < {trips}; {advance})");
                code.braced(&head, body);
            }
            (Task, Some(nest)) => {
                clauses.push(format!("firstprivate({number})"));
                let mut task = Code::default();
                task.pragma(&directive.text(&clauses));
                task.braced("", body);
                let is_group = at.chance("taskgroup", 40);
                if is_group {
                    code.pragma("taskgroup");
                }
                code.append(iterate(&nest, &number, task));
                if !is_group {
                    code.pragma("taskwait");
                }
            }
            (_, Some(nest)) => {
                code.pragma(&directive.text(&clauses));
                code.append(iterate(&nest, &number, body));
            }
            (_, None) => {
                code.pragma(&directive.text(&clauses));
                code.braced("", body);
            }
        }
        let is_among_threads = scope.place == Place::Parallel && directive.shares_out();
        if is_among_threads && scope.needs_barrier && !directive.ends_with_barrier() {
            code.pragma("barrier");
        }
        code
    }

    /// Writes the body, with what each variable's role asks for at its start and end.
    fn body(
        &mut self,
        at: &Chooser,
        inner: &Scope,
        sharing: &Sharing,
        (number, trips): (&str, u32),
    ) -> Code {
        let directive = inner.around.last().expect("the scope is that of a body");
        let holds_teams = directive.leaves == [Target] && at.chance("holds-teams", 45);
        let (mut start, mut end) = (Code::default(), Code::default());
        let mut ready = inner.clone();
        let is_unset = |role: Role| matches!(role, Role::Private | Role::Lastprivate);
        for (variable, _) in sharing.roles.iter().filter(|(_, role)| is_unset(*role)) {
            ready.variables.retain(|known| known.name != variable.name);
        }
        for (Variable { name, ty, .. }, role) in &sharing.roles {
            let at = at.at("sharing").at(name);
            if matches!(role, Role::Private | Role::Firstprivate) {
                start.serial.push(format!("Restore old_{name}({name});"));
            }
            match role {
                Role::Private | Role::Lastprivate if !holds_teams => {
                    start.line(ty.assign(name, &ready.expression(&at)));
                }
                Role::Linear => end.line(format!("{name} += {LINEAR_STEP};")),
                Role::FirstAndLastprivate => {
                    let change = ty.assign(name, &format!("{} + 1", ty.read(name)));
                    end.line(format!("if ({number} == {}) {change}", trips - 1));
                }
                _ => {}
            }
        }
        if holds_teams {
            // Nothing may stand beside `teams`, so private variables cannot be set.
            let at = at.at("teams");
            start.append(self.write(&at, &ready, Directive::choose_teams(&at, &ready)));
            return start;
        }
        let is_outermost = directive.has_any(&[Target, Teams]);
        if inner.stays_generic && is_outermost && inner.is_sequential() {
            start.openmp.push("stay_generic();".into());
        }
        start.append(self.block(&at.at("body"), inner));
        // Each variable that the construct is meant to change gets a statement that does so.
        for variable in &inner.variables {
            let at = at.at("sharing").at(&variable.name);
            let is_copy = |(known, role): &(Variable, Role)| {
                known.name == variable.name && matches!(role, Role::Private | Role::Firstprivate)
            };
            match variable.access {
                Access::Accumulate(_) | Access::Guarded(..) if at.chance("applied", 75) => {
                    start.append(self.accumulate(&at, inner, variable));
                }
                _ if sharing.roles.iter().any(is_copy) && at.chance("shown", 75) => {
                    start.append(self.show(&at, inner, &variable.read()));
                }
                _ => {}
            }
        }
        if directive.is_loop() && at.chance("marked", 90) {
            let at = at.at("mark");
            start.append(self.show(&at, inner, &inner.expression(&at)));
        }
        start.append(end);
        start
    }
}

/// Picks the loops of a directive that has some, and adds its `collapse` clause.
fn choose_nest(at: &Chooser, scope: &Scope, directive: &mut Directive) -> Option<Nest> {
    if !directive.is_loop() {
        return None;
    }
    let mut loops = 1;
    if !directive.has_any(&[Task, ByHand]) {
        loops = at.weighted("collapse", [(12, 1), (3, 2), (1, 3)]);
    }
    if loops > 1 {
        directive.clauses.push(format!("collapse({loops})"));
    }
    let mut most = iterations(scope, directive);
    if scope.cells.count > 0 {
        most = most.min(scope.cells.count);
    }
    // Short loops leave room for others inside.
    if !directive.has_any(&[For, Simd]) && at.chance("short", 70) {
        most = most.min(7);
    }
    Some(Nest::choose(&at.at("loops"), loops, most, scope.depth))
}

/// Returns the most iterations for a construct. Those that each member repeats take long.
fn iterations(scope: &Scope, directive: &Directive) -> u32 {
    match scope.place {
        Place::Teams if !directive.shares_out() => scope.iterations.min(70),
        Place::Parallel if !directive.shares_out() => scope.iterations.min(3),
        _ => scope.iterations,
    }
}

/// Returns the scope of the body, before the loops divide it.
fn enter(scope: &Scope, directive: &Directive, sharing: &Sharing) -> Scope {
    let mut inner = Scope {
        place: directive.inside(),
        variables: sharing.inside(directive),
        depth: scope.depth + 1,
        iterations: iterations(scope, directive),
        is_orphaned: false,
        needs_barrier: false,
        ..scope.clone()
    };
    inner.around.push(directive.clone());
    if directive.shares_out() && scope.cells.replication == 0 {
        // Each member has these cells for itself, and would fill only some.
        inner.cells.count = 0;
    }
    inner.cells.replication = replication_inside(directive, scope.cells.replication);
    inner
}

/// Puts `body` in the loops, after the definition of the iteration's `number`.
pub fn iterate(nest: &Nest, number: &str, body: Code) -> Code {
    let mut numbered = Code::default();
    numbered.line(format!("int {number} = {};", nest.number));
    numbered.append(body);
    nest.heads.iter().rev().fold(numbered, |body, head| {
        let mut code = Code::default();
        code.braced(head, body);
        code
    })
}
