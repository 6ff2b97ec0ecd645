//! Which functions each function calls, hands to the runtime, or takes the address of.

use std::collections::{HashMap, HashSet};

use device_rtl::abi::facts::Facts;

use super::{Stage, room};
use crate::ir::{Call, Function, Instruction, Module, Value};
use crate::openmp::{Region, is_runtime};

pub const FACTS: [&str; 2] = ["__lanework_facts", "__lanework_facts_at_start"];
pub const PLACE: &str = "__lanework_place";

/// How the names start of functions that no module defines, and that know nothing of OpenMP.
const LIBRARIES: [&str; 10] = [
    room::PREFIX,
    "llvm.",
    "__nv",
    "__ocml_",
    "__ockl_",
    "vprintf",
    "malloc",
    "free",
    "__assertfail",
    "__assert_fail",
];

#[derive(Clone, Copy)]
pub enum Way {
    /// A call, or a function that the runtime is given, and calls in the same place.
    Call,
    Body(Region),
    Wrapper(Region),
    /// The address goes into memory, so any code may call it.
    Address,
}

/// The function `target` is operand `place` of `at`, or is reached through that operand.
#[derive(Clone, Copy)]
pub struct Edge {
    pub at: Instruction,
    pub place: usize,
    pub target: Function,
    pub way: Way,
}

#[derive(Default)]
pub struct Node {
    pub edges: Vec<Edge>,
    /// The user's calls through pointers.
    pub indirect_calls: Vec<Call>,
    /// Calls of what the module lacks, or may not keep.
    pub unseen_calls: Vec<Call>,
    /// Assembly that may do anything, such as wait for the block.
    pub opaque_assembly: Vec<Call>,
    pub regions: Vec<Region>,
    /// What a kernel that reaches the function has for that reason.
    pub facts: Facts,
    pub asks_facts: bool,
    pub asks_place: bool,
}

pub struct Graph {
    pub module: Module,
    pub stage: Stage,
    nodes: HashMap<Function, Node>,
    /// The functions that a call through a pointer may go to, in the module's order.
    pub address_taken: Vec<Function>,
}

impl Graph {
    pub fn new(module: Module, stage: Stage) -> Self {
        let functions = module.functions();
        let nodes: HashMap<_, _> = functions
            .iter()
            .map(|&it| (it, Node::of(it, stage)))
            .collect();
        let mut followed: HashMap<Function, usize> = HashMap::new();
        for edge in nodes.values().flat_map(|node| &node.edges) {
            *followed.entry(edge.target).or_default() +=
                usize::from(!matches!(edge.way, Way::Address));
        }
        let is_taken = |it: &Function| {
            !it.is_kernel()
                && !is_runtime(*it)
                && it.is_defined()
                && it.is_used()
                && it.users().len() > followed.get(it).copied().unwrap_or(0)
        };
        let address_taken = functions.into_iter().filter(is_taken).collect();
        Self {
            module,
            stage,
            nodes,
            address_taken,
        }
    }

    pub fn node(&self, function: Function) -> &Node {
        &self.nodes[&function]
    }

    /// Returns the functions that `call` may go to through its pointer.
    pub fn targets(&self, call: Call) -> impl Iterator<Item = Function> {
        self.address_taken
            .iter()
            .copied()
            .filter(move |it| it.content() == call.signature())
    }

    /// Returns the functions that have `property`, and those that lead to one by edges that `count`.
    pub fn leading_to(
        &self,
        property: impl Fn(&Node) -> bool,
        count: impl Fn(&Edge) -> bool,
    ) -> HashSet<Function> {
        let mut sources: HashMap<_, Vec<_>> = HashMap::new();
        for (&function, node) in &self.nodes {
            for edge in node.edges.iter().filter(|edge| count(edge)) {
                sources.entry(edge.target).or_default().push(function);
            }
        }
        let having = self.nodes.iter().filter(|(_, node)| property(node));
        let (mut found, mut open): (_, Vec<_>) =
            (HashSet::new(), having.map(|(&it, _)| it).collect());
        while let Some(function) = open.pop() {
            if found.insert(function) {
                open.extend(sources.get(&function).into_iter().flatten());
            }
        }
        found
    }

    /// Returns true if `function` can lead to a call of itself.
    pub fn is_recursive(&self, function: Function) -> bool {
        let (mut seen, mut open) = (HashSet::new(), vec![function]);
        while let Some(caller) = open.pop() {
            let node = self.node(caller);
            let indirect = node
                .indirect_calls
                .iter()
                .flat_map(|&call| self.targets(call));
            let next = node.edges.iter().map(|edge| edge.target).chain(indirect);
            open.extend(next.filter(|&it| !is_runtime(it) && seen.insert(it)));
        }
        seen.contains(&function)
    }
}

/// Returns true if the body that the module has for `function` is the one that will run.
pub fn is_seen(function: Function, stage: Stage) -> bool {
    function.is_defined() && (stage.is_program || !function.is_replaceable())
}

impl Node {
    pub fn of(function: Function, stage: Stage) -> Self {
        let mut node = Self::default();
        let (name, is_runtime) = (function.name(), is_runtime(function));
        if is_runtime || !function.is_defined() {
            node.facts = Facts::of_entry(&name);
        }
        let mut seen = HashSet::new();
        for at in function.instructions() {
            if let Some(call) = at.as_call() {
                node.note_call(call, is_runtime, stage);
            }
            for (place, operand) in at.operands().into_iter().enumerate() {
                match operand.as_function() {
                    Some(target) => node.edges.push(Edge {
                        at,
                        place,
                        target,
                        way: way(at, place, is_runtime),
                    }),
                    None => node.note_constant(at, place, operand, &mut seen),
                }
            }
        }
        node
    }

    fn note_call(&mut self, call: Call, is_runtime: bool, stage: Stage) {
        let name = call.callee_name();
        self.asks_facts |= FACTS.contains(&name.as_str());
        self.asks_place |= name == PLACE;
        self.regions.extend(Region::of(call));
        match call.callee() {
            _ if is_runtime => {}
            Some(callee) if is_seen(callee, stage) => {}
            Some(_) if LIBRARIES.iter().any(|start| name.starts_with(start)) => {}
            Some(_) => self.unseen_calls.push(call),
            None if call.target().clobbers_memory() => self.opaque_assembly.push(call),
            None if call.target().is_assembly() => {}
            None => {
                self.indirect_calls.push(call);
                self.unseen_calls
                    .extend((!stage.is_program).then_some(call));
            }
        }
    }

    /// Finds the functions inside an expression or a variable, such as a class's table of methods.
    fn note_constant(
        &mut self,
        at: Instruction,
        place: usize,
        constant: Value,
        seen: &mut HashSet<Value>,
    ) {
        let mut open = vec![constant];
        while let Some(value) = open.pop() {
            if let Some(target) = value.as_function() {
                self.edges.push(Edge {
                    at,
                    place,
                    target,
                    way: Way::Address,
                });
            } else if value.is_constant() && seen.insert(value) {
                open.extend(value.inner_constants());
            }
        }
    }
}

fn way(at: Instruction, place: usize, is_in_runtime: bool) -> Way {
    let call = at.as_call();
    match (call.and_then(Region::of), place) {
        (Some(region), Region::BODY) => Way::Body(region),
        (Some(region), Region::WRAPPER) => Way::Wrapper(region),
        _ if is_in_runtime => Way::Call,
        _ if call.is_some_and(|it| {
            place + 1 == at.operands().len()
                || it.callee_name().starts_with("__kmpc_")
                || it.callee_name().starts_with("__lanework_")
        }) =>
        {
            Way::Call
        }
        _ => Way::Address,
    }
}
