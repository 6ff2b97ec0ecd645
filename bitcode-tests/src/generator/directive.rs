//! Directives, where each is legal, and their clauses other than those that share data.

use super::choices::Chooser;
use super::scope::{Access, Place, Scope};

/// One construct of a directive, which may combine several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Target,
    Teams,
    Distribute,
    Parallel,
    For,
    Loop,
    Simd,
    Single,
    Masked,
    /// A plain loop that makes a task in each iteration.
    Task,
    Taskloop,
    /// No directive: an `if` that lets only the last member in.
    LastMember,
    /// No directive: a loop whose iterations the members deal out by their numbers.
    ByHand,
}

use Leaf::*;

#[derive(Clone, PartialEq)]
pub struct Directive {
    pub leaves: Vec<Leaf>,
    /// Where it stands.
    pub place: Place,
    /// Its clauses, other than those that share data.
    pub clauses: Vec<String>,
}

type Menu = &'static [(u32, &'static [Leaf])];

const ON_HOST: Menu = &[
    (12, &[Target]),
    (8, &[Target, Teams]),
    (3, &[Target, Teams, Distribute]),
    (5, &[Target, Teams, Distribute, Parallel, For]),
    (2, &[Target, Teams, Loop]),
    (3, &[Target, Parallel]),
    (2, &[Target, Parallel, For]),
    (1, &[Target, Parallel, Loop]),
    (1, &[Target, Simd]),
];
const ALONE_IN_TARGET: Menu = &[
    (4, &[Teams]),
    (2, &[Teams, Distribute]),
    (2, &[Teams, Distribute, Parallel, For]),
    (1, &[Teams, Loop]),
];
const FORKS: Menu = &[
    (5, &[Parallel]),
    (5, &[Parallel, For]),
    (1, &[Parallel, Loop]),
];
const AMONG_TEAMS: Menu = &[
    (10, &[Distribute]),
    (18, &[Distribute, Parallel, For]),
    (3, &[Loop]),
    (2, &[LastMember]),
    (2, &[ByHand]),
];
const AMONG_THREADS: Menu = &[
    (24, &[For]),
    (4, &[Loop]),
    (6, &[Single]),
    (3, &[Masked]),
    (2, &[LastMember]),
    (3, &[ByHand]),
];
const IN_TEAM_OF_ONE: Menu = &[(1, &[For]), (1, &[Single])];
const VECTORS: Menu = &[(2, &[Simd])];
const ON_ONE_THREAD: Menu = &[(1, &[Loop])];
const TASKS: Menu = &[(2, &[Task]), (1, &[Taskloop])];

impl Directive {
    /// Picks a directive that is legal in `scope`.
    pub fn choose(at: &Chooser, scope: &Scope) -> Self {
        let menus: &[Menu] = match scope.place {
            Place::Host => &[ON_HOST],
            Place::Target => &[FORKS, VECTORS, TASKS, IN_TEAM_OF_ONE],
            Place::Teams => &[AMONG_TEAMS, FORKS],
            Place::OneTeam => &[FORKS],
            Place::Parallel => &[AMONG_THREADS, FORKS, VECTORS, TASKS],
            Place::OneThread => &[FORKS, VECTORS, ON_ONE_THREAD, TASKS],
            Place::Simd => &[VECTORS],
        };
        Self::from_menus(at, scope, menus)
    }

    /// Picks a directive that starts with `teams`, as the only statement of a `target`.
    pub fn choose_teams(at: &Chooser, scope: &Scope) -> Self {
        Self::from_menus(at, scope, &[ALONE_IN_TARGET])
    }

    fn from_menus(at: &Chooser, scope: &Scope, menus: &[Menu]) -> Self {
        let is_legal = |leaves: &[Leaf]| match leaves {
            [Task | Taskloop | LastMember | ByHand] => !scope.is_concurrent(),
            [Parallel, Loop] => !scope.around.last().is_some_and(|d| d.has_clause("order(")),
            _ => true,
        };
        let options = menus.concat().into_iter().filter(|(_, l)| is_legal(l));
        let mut leaves = at.weighted("directive", options).to_vec();
        if matches!(leaves.last(), Some(Distribute | For | Taskloop)) && at.chance("simd", 18) {
            leaves.push(Simd);
        }
        let mut directive = Self {
            leaves,
            place: scope.place,
            clauses: Vec::new(),
        };
        let at = at.at("clauses");
        directive.choose_sizes(&at);
        directive.choose_schedules(&at, scope);
        directive.choose_conditions(&at, scope);
        directive
    }

    pub fn has(&self, leaf: Leaf) -> bool {
        self.leaves.contains(&leaf)
    }

    pub fn has_any(&self, leaves: &[Leaf]) -> bool {
        leaves.iter().any(|&leaf| self.has(leaf))
    }

    /// Whether one of its clauses starts with `text`.
    pub fn has_clause(&self, text: &str) -> bool {
        self.clauses.iter().any(|clause| clause.starts_with(text))
    }

    pub fn is_loop(&self) -> bool {
        self.has_any(&[Distribute, For, Loop, Simd, Task, Taskloop, ByHand])
    }

    pub fn is_concurrent(&self) -> bool {
        self.has(Loop) || self.has_clause("order(")
    }

    /// Whether its body is replicated.
    pub fn replicates(&self) -> bool {
        matches!(self.leaves.last(), Some(Teams | Parallel))
    }

    /// Whether it shares its work out among the members of the region that it stands in.
    pub fn shares_out(&self) -> bool {
        matches!(self.place, Place::Teams | Place::Parallel)
            && !matches!(self.leaves[0], Parallel | Simd | Task | Taskloop)
    }

    pub fn ends_with_barrier(&self) -> bool {
        matches!(self.leaves[0], For | Single) && !self.has_clause("nowait")
    }

    /// Returns the place of its body.
    pub fn inside(&self) -> Place {
        match self.leaves.last() {
            Some(Target) => Place::Target,
            Some(Teams) => Place::Teams,
            Some(Parallel) => Place::Parallel,
            Some(Simd) => Place::Simd,
            Some(LastMember | ByHand) if self.place == Place::Teams => Place::OneTeam,
            _ => Place::OneThread,
        }
    }

    /// Returns what follows `#pragma omp`, with `more` clauses.
    pub fn text(&self, more: &[String]) -> String {
        let names = self.leaves.iter().map(|l| format!("{l:?}").to_lowercase());
        let clauses = self.clauses.iter().chain(more).cloned();
        names.chain(clauses).collect::<Vec<_>>().join(" ")
    }

    /// Adds, in `percent` of 100 cases, a clause whose argument is one of `values`. The compiler
    /// does not always see the value.
    fn add_number(&mut self, at: &Chooser, name: &str, percent: u32, values: &[(u32, u32)]) {
        let at = at.at(name);
        if at.chance("present", percent) {
            let value = at.weighted("value", values.iter().copied());
            let hidden = if at.chance("hidden", 25) {
                "zero + "
            } else {
                ""
            };
            self.clauses.push(format!("{name}({hidden}{value})"));
        }
    }

    fn choose_sizes(&mut self, at: &Chooser) {
        if self.has(Teams) {
            // The default league is large, and slow to simulate if every team has work.
            let percent = if self.is_loop() { 70 } else { 97 };
            let counts = [(3, 2), (2, 1), (3, 3), (2, 5), (1, 19)];
            self.add_number(at, "num_teams", percent, &counts);
            let limits = [64, 1, 2, 31, 32, 33, 96, 130].map(|limit| (1, limit));
            self.add_number(at, "thread_limit", 55, &limits);
        }
        if self.has(Parallel) {
            let sizes = [2, 3, 31, 32, 33, 64, 65, 100].map(|size| (1, size));
            self.add_number(at, "num_threads", 55, &[&sizes[..], &[(3, 1)]].concat());
        }
        if self.has(Taskloop) {
            let name = at.pick("division", &["num_tasks", "grainsize"]);
            self.add_number(at, name, 60, &[(1, 2), (1, 1), (1, 7)]);
        }
    }

    fn choose_schedules(&mut self, at: &Chooser, scope: &Scope) {
        let chunk = |at: &Chooser| at.pick("chunk", &["", ", 1", ", 3", ", 40", ", zero + 2"]);
        if self.has(Distribute) && at.at("dist_schedule").chance("present", 35) {
            let chunk = chunk(&at.at("dist_schedule"));
            self.clauses.push(format!("dist_schedule(static{chunk})"));
        }
        if self.has(For) && at.at("schedule").chance("present", 55) {
            let at = at.at("schedule");
            let kinds = ["static", "dynamic", "guided", "auto", "runtime"];
            let kind = at.weighted("kind", [4, 3, 2, 1, 1].into_iter().zip(kinds));
            let has_chunk = !matches!(kind, "auto" | "runtime");
            let chunk = if has_chunk { chunk(&at) } else { "" };
            let order = at.weighted("order", [(5, ""), (1, "monotonic: ")]);
            self.clauses.push(format!("schedule({order}{kind}{chunk})"));
        }
        if self.has(For) && at.chance("order", 5) {
            self.clauses.push("order(concurrent)".into());
        }
        if matches!(self.leaves[0], For | Single)
            && self.place == Place::Parallel
            && at.chance("nowait", 35)
        {
            self.clauses.push("nowait".into());
        }
        if self.leaves == [Loop] {
            let (binding, is_implied) = match self.place {
                Place::Teams => ("teams", !scope.is_orphaned),
                Place::Parallel => ("parallel", !scope.is_orphaned),
                _ => ("thread", false),
            };
            if !is_implied || at.chance("bind", 50) {
                self.clauses.push(format!("bind({binding})"));
            }
        }
    }

    fn choose_conditions(&mut self, at: &Chooser, scope: &Scope) {
        // A false condition would run the region on the host.
        if self.has(Target) && at.chance("if-target", 5) {
            self.clauses.push("if(target: zero == 0)".into());
        }
        for leaf in [Parallel, Simd, Task, Taskloop] {
            let name = format!("{leaf:?}").to_lowercase();
            let at = at.at(format!("if-{name}"));
            if self.has(leaf) && at.chance("present", 22) {
                let index = scope.choose(&at, |variable| variable.access == Access::Index);
                let index = &index.expect("`zero` is always in scope").name;
                let conditions = ["false", "# % 2 == 0", "# % 2 == 1"];
                let condition = at.pick("condition", &conditions).replace('#', index);
                self.clauses.push(format!("if({name}: {condition})"));
            }
        }
    }
}
