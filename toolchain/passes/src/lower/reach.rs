//! What a kernel can reach, in which places, and the facts that follow from that.

use std::collections::HashSet;

use device_rtl::abi::RegionFlags;
use device_rtl::abi::facts::{Facts, HAS_TURN, Place};

use super::graph::{Edge, Graph, Way, is_seen};
use crate::ir::Function;
use crate::openmp::Region;

/// Deeper regions are rare, and count their levels as they run.
const DEEPEST_KNOWN_LEVEL: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Visit {
    pub function: Function,
    pub place: Option<Place>,
    /// It is reached through a pointer or from another file, so all kernels run this one copy.
    pub is_shared: bool,
}

impl Visit {
    pub fn is_outside_regions(&self) -> bool {
        self.place == Some(Place::OUTSIDE)
    }
}

pub struct Reach {
    pub visits: Vec<Visit>,
    pub facts: Facts,
}

impl Reach {
    /// `facts` has the kernel's mode and bound. `place` is where it starts, if places are followed.
    pub fn new(graph: &Graph, kernel: Function, mut facts: Facts, place: Option<Place>) -> Self {
        let (mut visits, mut seen) = (Vec::new(), HashSet::new());
        let mut open = vec![Visit {
            function: kernel,
            place,
            is_shared: false,
        }];
        let shared = |function| Visit {
            function,
            place: None,
            is_shared: true,
        };
        while let Some(visit) = open.pop() {
            if !seen.insert(visit) {
                continue;
            }
            visits.push(visit);
            facts |= facts_of(graph, visit, facts);
            let node = graph.node(visit.function);
            open.extend(
                node.indirect_calls
                    .iter()
                    .flat_map(|&it| graph.targets(it))
                    .map(shared),
            );
            for edge in &node.edges {
                if matches!(edge.way, Way::Address)
                    || visit.is_shared
                    || !is_seen(edge.target, graph.stage)
                {
                    open.push(shared(edge.target));
                } else if let Some(place) = place_after(edge, visit.place, facts) {
                    open.push(Visit {
                        function: edge.target,
                        place,
                        is_shared: false,
                    });
                }
            }
        }
        Self { visits, facts }
    }
}

/// Returns true if a thread that meets `region` outside all others runs it alone, in an SPMD kernel.
pub fn is_own(region: Region) -> bool {
    !region.argument(Region::WRAPPER).is_zero() || region.flags().contains(RegionFlags::ALONE)
}

fn is_spmd(facts: Facts) -> bool {
    !facts.intersects(Facts::GENERIC | Facts::CONVERTED)
}

/// Returns the place in which an edge's target runs, or nothing if it never does.
pub fn place_after(edge: &Edge, from: Option<Place>, facts: Facts) -> Option<Option<Place>> {
    let is_nested = from.is_some_and(|place| place.level != 0);
    let inside = |has_team| {
        let known = from.filter(|place| place.level < DEEPEST_KNOWN_LEVEL);
        known.map(|place| Place {
            level: place.level + 1,
            has_team: if is_nested { place.has_team } else { has_team },
        })
    };
    match edge.way {
        Way::Call => Some(from),
        Way::Address => Some(None),
        Way::Body(region) if is_spmd(facts) => Some(inside(!is_own(region))),
        Way::Body(region) => Some(inside(region.flags().contains(RegionFlags::BY_BLOCK))),
        Way::Wrapper(_) => (facts.contains(Facts::GENERIC) && !is_nested).then(|| inside(true)),
    }
}

/// Returns false for a wait that keeps no other thread of its warp from running, even in lockstep.
fn stalls_others(wait: Visit, known: Facts) -> bool {
    let is_alone = wait.is_outside_regions() && !is_spmd(known);
    let is_outermost = wait.place.is_some_and(|it| it.level == 1 && it.has_team);
    !(is_alone || is_outermost && wait.function.name() == HAS_TURN)
}

/// Returns the facts that a kernel gains by this visit, where it has `known` so far.
fn facts_of(graph: &Graph, visit: Visit, known: Facts) -> Facts {
    let node = graph.node(visit.function);
    let mut facts = node.facts;
    if facts.contains(Facts::WAITS) && !stalls_others(visit, known) {
        facts -= Facts::WAITS;
    }
    let mut add = |fact, is_so: bool| facts |= if is_so { fact } else { Facts::empty() };
    add(Facts::UNSEEN, !node.unseen_calls.is_empty());
    add(Facts::PUBLISHED, node.asks_facts && visit.is_shared);
    add(Facts::LEVELS, node.asks_place && visit.place.is_none());
    // Only an initial task's setting changes the size of a team, and an SPMD kernel's has no code.
    add(
        Facts::NARROWS,
        node.facts.contains(Facts::CONTROLS) && !is_spmd(known),
    );
    for &region in &node.regions {
        let is_inner = !visit.is_outside_regions() || is_spmd(known) && is_own(region);
        add(Facts::NESTS, is_inner);
        let may_be_outermost = visit.place.is_none_or(|place| place.level == 0);
        add(
            Facts::NARROWS,
            may_be_outermost && region.may_narrow(known.most_threads().into()),
        );
    }
    facts
}
