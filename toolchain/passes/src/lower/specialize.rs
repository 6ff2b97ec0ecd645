//! Gives the runtime each kernel's facts as constants: see `device_rtl::abi::facts`.
//!
//! A function that leads to a question gets a copy for each set of facts, and each place, in which
//! a kernel reaches it. In the copies the questions are answered. What is reached only through a
//! pointer, or from another file, reads the facts from shared memory.

use std::collections::{HashMap, HashSet};

use device_rtl::abi::RegionFlags;
use device_rtl::abi::facts::{Facts, Place};

use super::graph::{Edge, FACTS, Graph, Node, PLACE, Way, is_seen};
use super::modes::basic_facts;
use super::reach::{Reach, is_own, place_after};
use super::{Decided, START_BARE};
use crate::ir::{Builder, Function, Value, Vendor};
use crate::openmp::Region;

/// What a copy knows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Knowledge {
    facts: Facts,
    place: Option<Place>,
}

struct Copies<'a> {
    graph: &'a Graph,
    asking: HashSet<Function>,
    asking_place: HashSet<Function>,
    made: HashMap<(Function, Knowledge), Function>,
    /// Each copy and its original, in the order in which they were made.
    order: Vec<(Function, Function, Knowledge)>,
}

pub fn all(graph: &Graph, kernels: &[Decided]) {
    let is_followed = |edge: &Edge| !matches!(edge.way, Way::Address);
    let mut copies = Copies {
        graph,
        asking: graph.leading_to(|node| node.asks_facts || node.asks_place, is_followed),
        asking_place: graph.leading_to(|node| node.asks_place, is_followed),
        made: HashMap::new(),
        order: Vec::new(),
    };
    let (extra, module) = (facts_of_program(graph), graph.module);
    let mut roots: Vec<_> = kernels
        .iter()
        .map(|&it| (it.0.function, of_kernel(graph, it, extra)))
        .collect();
    let is_bare =
        |it: &Function| it.is_kernel() && !kernels.iter().any(|(kernel, _)| kernel.function == *it);
    for kernel in module.definitions().into_iter().filter(is_bare) {
        roots.push((kernel, of_bare(graph, kernel, extra)));
    }
    // Other code may call a constructor too, so the list of them gets a copy.
    let constructors = copy_constructors(graph);
    roots.extend(
        constructors
            .iter()
            .map(|&(copy, original)| (copy, of_bare(graph, original, extra))),
    );

    for &(root, knowledge) in &roots {
        if knowledge.facts.contains(Facts::BARE | Facts::PUBLISHED) {
            let first = root
                .instructions()
                .into_iter()
                .find(|it| it.allocation().is_none());
            first.inspect(|&it| _ = Builder::before(it).call_named(START_BARE, module.void(), &[]));
        }
        copies.tell(root, knowledge);
    }
    let mut done = 0;
    while let Some(&(copy, _, knowledge)) = copies.order.get(done) {
        copies.tell(copy, knowledge);
        done += 1;
    }
    copies.take_names();
    for name in FACTS.into_iter().chain([PLACE]) {
        module
            .function(name)
            .inspect(|it| _ = it.attributes().remove("noinline"));
    }
}

/// Returns the facts that the build gives every kernel. A link asks for two by naming a function.
fn facts_of_program(graph: &Graph) -> Facts {
    let is_named = |name| {
        graph.stage.is_program
            && graph
                .module
                .function(name)
                .is_some_and(|it| it.is_defined() && !it.is_internal())
    };
    let mut facts = Facts::empty();
    facts.set(Facts::UNOPTIMIZED, graph.stage.is_debug);
    facts.set(Facts::WAITS, is_named("lanework_safesync"));
    facts.set(Facts::STOPS, is_named("abort"));
    facts
}

/// Drops the facts that make no difference on this GPU, so that more kernels share their copies.
fn relevant(graph: &Graph, facts: Facts) -> Facts {
    match graph.module.vendor() {
        Some(Vendor::Amd) => facts,
        _ => facts - (Facts::WAITS | Facts::STOPS | Facts::TRAPS | Facts::UNOPTIMIZED),
    }
}

fn of_kernel(graph: &Graph, kernel: Decided, extra: Facts) -> Knowledge {
    let reach =
        |place| Reach::new(graph, kernel.0.function, basic_facts(kernel) | extra, place).facts;
    let (facts, place) = match reach(Some(Place::OUTSIDE)) {
        // A task runs wherever a thread waits, and a region in it is a nested one.
        facts if facts.contains(Facts::TASKS) => (reach(None) | Facts::LEVELS | Facts::NESTS, None),
        facts => (facts, Some(Place::OUTSIDE)),
    };
    Knowledge {
        facts: relevant(graph, facts),
        place,
    }
}

fn of_bare(graph: &Graph, kernel: Function, extra: Facts) -> Knowledge {
    let (place, stateless) = (
        Some(Place::OUTSIDE),
        Facts::PUBLISHED | Facts::STOPS | Facts::TRAPS | Facts::UNOPTIMIZED,
    );
    let facts = Reach::new(graph, kernel, Facts::bare() | extra, place).facts & stateless;
    Knowledge {
        facts: relevant(graph, facts | Facts::bare()),
        place,
    }
}

/// Returns the new entries of the lists of constructors and destructors, each with its original.
fn copy_constructors(graph: &Graph) -> Vec<(Function, Function)> {
    let mut copies = Vec::new();
    for list in ["llvm.global_ctors", "llvm.global_dtors"]
        .into_iter()
        .filter_map(|it| graph.module.variable(it))
    {
        for index in 0.. {
            let Some((whole, entry)) = list
                .initializer()
                .and_then(|it| Some((it, it.field(index)?)))
            else {
                break;
            };
            if let Some(original) = entry
                .field(1)
                .and_then(Value::as_function)
                .filter(|it| it.is_defined())
            {
                let copy = original.duplicate();
                list.set_initializer(whole.with_field(index, entry.with_field(1, copy.into())));
                copies.push((copy, original));
            }
        }
    }
    copies
}

impl Copies<'_> {
    /// Answers the questions in `function`, and has it use the copies that know as much.
    fn tell(&mut self, function: Function, knowledge: Knowledge) {
        let word = |bits: u32| self.graph.module.int(32).constant(bits.into());
        for edge in Node::of(function, self.graph.stage).edges {
            let name = edge.target.name();
            if FACTS.contains(&name.as_str()) {
                edge.at.replace_with(word(knowledge.facts.bits()));
            } else if name == PLACE {
                edge.at.replace_with(word(Place::encode(knowledge.place)));
            } else if !matches!(edge.way, Way::Address) {
                match (
                    place_after(&edge, knowledge.place, knowledge.facts),
                    edge.way,
                ) {
                    (Some(place), _) => {
                        let copy = self.copy(edge.target, Knowledge { place, ..knowledge });
                        edge.at.set_operand(edge.place, copy);
                    }
                    (None, Way::Wrapper(region)) => drop_wrapper(region),
                    (None, _) => {}
                }
            }
        }
    }

    fn copy(&mut self, original: Function, mut knowledge: Knowledge) -> Function {
        if !self.asking.contains(&original) || !is_seen(original, self.graph.stage) {
            return original;
        }
        knowledge.place = knowledge
            .place
            .filter(|_| self.asking_place.contains(&original));
        *self.made.entry((original, knowledge)).or_insert_with(|| {
            let copy = original.duplicate();
            copy.rename(&format!("{}.{}", original.name(), self.order.len()));
            self.order.push((copy, original, knowledge));
            copy
        })
    }

    /// Gives each original's name to its first copy, unless other files may need it.
    fn take_names(&self) {
        let mut named = HashSet::new();
        for &(copy, original, _) in &self.order {
            if original.is_internal() && named.insert(original) {
                let name = original.name();
                original.rename(&format!("{name}.shared"));
                copy.rename(&name);
            }
        }
    }
}

/// No worker runs this region, so the wrapper says only that it is not an SPMD kernel's own.
fn drop_wrapper(region: Region) {
    if is_own(region) {
        region.add_flags(RegionFlags::ALONE);
    }
    region.0.set_operand(
        Region::WRAPPER,
        region.argument(Region::WRAPPER).ty().zero(),
    );
}
