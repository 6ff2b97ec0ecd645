//! The data-sharing clauses of a directive, and what they let its body do with each variable.

use super::choices::Chooser;
use super::directive::Directive;
use super::directive::Leaf::*;
use super::scope::{Access, Guard, Place, Scope, Variable};
use super::types::{Operator, Type};

/// What a directive does with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The body does not name it.
    Unused,
    /// Shared, with the access that the code around has.
    Kept,
    /// Shared, and only read.
    Read,
    /// Shared, and updated under a guard.
    Guarded(Operator, Guard),
    Private,
    Firstprivate,
    Lastprivate,
    FirstAndLastprivate,
    Linear,
    Reduction(Operator),
}

/// The roles of all variables in one directive.
pub struct Sharing {
    /// Each variable as the code around sees it.
    pub roles: Vec<(Variable, Role)>,
}

/// By how much a `linear` variable grows in each iteration.
pub const LINEAR_STEP: u32 = 3;

impl Sharing {
    pub fn choose(at: &Chooser, scope: &Scope, directive: &Directive, trips: u32) -> Self {
        let choose = |variable: &Variable| {
            let at = at.at(&variable.name);
            let mut roles = legal_roles(&at, scope, directive, variable, trips);
            if roles.iter().all(|&(weight, _)| weight == 0) {
                roles.push((1, Role::Unused));
            }
            (variable.clone(), at.weighted("role", roles))
        };
        Self {
            roles: scope.variables.iter().map(choose).collect(),
        }
    }

    /// Returns the variables as the body sees them.
    pub fn inside(&self, directive: &Directive) -> Vec<Variable> {
        let inside = |(variable, role): &(Variable, Role)| {
            let replication = replication_inside(directive, variable.replication);
            let (access, replication) = match *role {
                Role::Unused | Role::FirstAndLastprivate => return None,
                Role::Kept => (variable.access, replication),
                Role::Read => (Access::Read, replication),
                Role::Guarded(operator, guard) => {
                    let access = Access::Guarded(operator, guard);
                    (access, replication)
                }
                // A member's copy lasts through all the iterations that it happens to get.
                Role::Firstprivate if directive.is_loop() && !directive.has(Task) => {
                    (Access::Read, 0)
                }
                Role::Private | Role::Firstprivate | Role::Lastprivate => (Access::Own, 0),
                Role::Linear => (Access::Read, 0),
                Role::Reduction(operator) => (Access::Accumulate(operator), replication),
            };
            Some(Variable {
                access,
                replication,
                ..variable.clone()
            })
        };
        self.roles.iter().filter_map(inside).collect()
    }

    pub fn clauses(&self, at: &Chooser, scope: &Scope, directive: &Directive) -> Vec<String> {
        let cells = scope.cells.array.as_str();
        let takes_shared = directive.has_any(&[Teams, Parallel, Task, Taskloop]);
        let defaults = ["", "shared", "none", "firstprivate", "private"];
        let mut default = "";
        // clang takes no `default` on this one directive.
        if takes_shared && directive.leaves != [Target, Teams, Distribute, Simd] {
            let options = [14, 1, 2, 1, 1].into_iter().zip(defaults);
            default = at.weighted("default", options);
        }
        // A task would make most variables firstprivate.
        let lists_shared = match default {
            "" => directive.has_any(&[Task, Taskloop]) || takes_shared && at.chance("shared", 15),
            _ => default != "shared",
        };

        let mut clauses = Vec::new();
        let (mut mapped, mut shared) = (vec![cells], vec![cells]);
        for (variable, role) in &self.roles {
            let name = variable.name.as_str();
            // `default` does not reach `target`, which would map the variable.
            let is_implied = |kind| default == kind && !directive.has(Target);
            match *role {
                Role::Unused => continue,
                Role::Kept | Role::Read | Role::Guarded(..) => shared.push(name),
                Role::Private if is_implied("private") && !directive.is_loop() => {}
                Role::Private => clauses.push(format!("private({name})")),
                Role::Firstprivate if is_implied("firstprivate") => {}
                Role::Firstprivate => clauses.push(format!("firstprivate({name})")),
                Role::Lastprivate => clauses.push(format!("lastprivate({name})")),
                Role::FirstAndLastprivate => {
                    clauses.push(format!("firstprivate({name}) lastprivate({name})"));
                }
                Role::Linear => clauses.push(format!("linear({name}: {LINEAR_STEP})")),
                Role::Reduction(operator) => {
                    // The copy of an outer reduction may itself be only the section.
                    let is_section = variable.ty == Type::Array
                        && (variable.access != Access::Own || at.at(name).chance("section", 40));
                    let section = if is_section { "[1:2]" } else { "" };
                    clauses.push(format!("reduction({}: {name}{section})", operator.name()));
                }
            }
            let is_copied_in = matches!(role, Role::Private | Role::Firstprivate);
            if !is_copied_in && variable.access != Access::Index {
                mapped.push(name);
            }
        }
        if !default.is_empty() {
            clauses.push(format!("default({default})"));
        }
        if lists_shared {
            clauses.push(format!("shared({})", shared.join(", ")));
        }
        if directive.has(Target) {
            clauses.push(format!("map({})", mapped.join(", ")));
        }
        clauses
    }
}

/// Returns the replication of a shared variable in the body of `directive`, from that `around` it.
pub fn replication_inside(directive: &Directive, around: u32) -> u32 {
    around.saturating_sub(directive.shares_out().into()) + u32::from(directive.replicates())
}

/// Returns the roles that OpenMP allows and that keep the result unique, with their weights.
fn legal_roles(
    at: &Chooser,
    scope: &Scope,
    directive: &Directive,
    variable: &Variable,
    trips: u32,
) -> Vec<(u32, Role)> {
    let first = directive.leaves[0];
    let operator = at.pick("operator", variable.ty.operators());
    let guarded = |operator| {
        // `critical` need only keep the threads of one team apart.
        let is_one_team = !directive.has(Teams) && directive.place != Place::Teams;
        let is_critical = is_one_team && at.chance("critical", 40);
        let guard = if is_critical {
            Guard::Critical
        } else {
            Guard::Atomic
        };
        Role::Guarded(operator, guard)
    };
    let is_chained = directive.has_clause("depend");
    let is_parallel = (directive.is_loop() && !is_chained) || directive.replicates();
    let reduces = directive.has_any(&[Teams, Parallel, Taskloop])
        || (first != Task && directive.has_any(&[For, Loop, Simd]));
    // The construct runs once for the variable's owner, so it may change the variable.
    let is_owned =
        variable.access == Access::Own && variable.replication == u32::from(directive.shares_out());
    // These take a variable into a clause other than `private` only if their members share it.
    // clang takes a reference for private, unless the same function has the region that shares it.
    let is_shared = variable.replication > 0 && !scope.is_orphaned;
    let is_visible = is_shared
        || directive.has(Parallel) && variable.replication > 0
        || !matches!(first, Distribute | For | Single);
    let is_readable = is_owned || variable.is_readable();
    let has_last = is_owned
        && is_visible
        && trips > 0
        && directive.has_any(&[Distribute, For, Simd, Taskloop]);
    let takes_firstprivate = is_readable
        && is_visible
        && directive.has_any(&[
            Target, Teams, Distribute, Parallel, For, Single, Task, Taskloop,
        ]);

    let weight = |is_legal: bool, weight: u32| if is_legal { weight } else { 0 };
    match variable.access {
        Access::Index | Access::Guarded(..) => vec![(1, Role::Kept)],
        Access::Accumulate(operator) => {
            let forks = directive.has_any(&[Teams, Parallel, Task, Taskloop]);
            let is_same_thread = !forks && !directive.has_any(&[Loop, Simd]);
            let may_reduce = reduces && first != For && !(first == Loop && directive.shares_out());
            vec![
                (weight(is_same_thread, 1), Role::Kept),
                (weight(may_reduce, 8), Role::Reduction(operator)),
                (weight(forks, 2), guarded(operator)),
            ]
        }
        Access::Own | Access::Read => {
            let is_integer = matches!(variable.ty, Type::U32 | Type::U64 | Type::Int);
            let is_linear = has_last && is_integer && !directive.has_any(&[Distribute, Taskloop]);
            // The teams that run a construct cannot combine their results there.
            let may_reduce = is_owned && is_visible && reduces && directive.place != Place::Teams
                || is_owned && first == Parallel;
            let is_first_and_last = has_last
                && takes_firstprivate
                && directive.has_any(&[For, Taskloop])
                && !directive.has_any(&[Target, Distribute]);
            let takes_private = !matches!(first, Masked | LastMember | ByHand);
            let is_kept = is_owned && (!directive.is_loop() || is_chained);
            let kept = if is_parallel { 8 } else { 30 };
            vec![
                (weight(is_kept, kept), Role::Kept),
                (weight(is_readable, 4), Role::Read),
                (weight(is_owned && is_parallel, 3), guarded(operator)),
                (weight(may_reduce, 9), Role::Reduction(operator)),
                (weight(takes_private, 2), Role::Private),
                (weight(takes_firstprivate, 3), Role::Firstprivate),
                (weight(has_last, 4), Role::Lastprivate),
                (weight(is_first_and_last, 2), Role::FirstAndLastprivate),
                (weight(is_linear, 4), Role::Linear),
                (weight(!is_readable, 6), Role::Unused),
            ]
        }
    }
}
