//! The order in which the parts of a divergent warp should run, so that they meet again.
//!
//! The part with the lowest rank goes first. Ranks follow the control flow, and a loop's whole
//! body ranks before its exits, so lanes that are ahead wait for the others at every join.

use std::collections::HashMap;

/// Loops nested more deeply are ranked as if they were straight code, which only costs counts.
const MAX_LOOP_DEPTH: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Rank {
    pub forward: u32,
    /// For lanes that come back to a loop's header: just after the loop's body.
    pub backward: u32,
}

/// The strongly connected components among `nodes`, each before those that it leads to.
/// A component's first node is the one by which the search entered it.
pub fn components(nodes: &[usize], successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    // A node's place on `open`, while it is there.
    let mut places: HashMap<_, _> = nodes.iter().map(|&node| (node, UNSEEN)).collect();
    let (mut open, mut roots, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for &start in nodes {
        let mut path = Vec::new();
        let mut next = Some(start);
        loop {
            match next.and_then(|node| Some((node, *places.get(&node)?))) {
                Some((node, UNSEEN)) => {
                    places.insert(node, open.len());
                    roots.push(open.len());
                    path.push((open.len(), successors[node].iter()));
                    open.push(node);
                }
                Some((_, place)) if place != DONE => {
                    roots.truncate(roots.partition_point(|&root| root <= place));
                }
                _ => {}
            }
            let Some((place, edges)) = path.last_mut() else {
                break;
            };
            next = edges.next().copied();
            if next.is_none() {
                if roots.pop_if(|root| root == place).is_some() {
                    let component = open.split_off(*place);
                    places.extend(component.iter().map(|&node| (node, DONE)));
                    found.push(component);
                }
                path.pop();
            }
        }
    }
    found.reverse();
    found
}

/// Ranks the nodes of a graph whose entry is node 0.
pub fn rank(successors: &[Vec<usize>]) -> Vec<Rank> {
    fn visit(
        nodes: &[usize],
        successors: &[Vec<usize>],
        depth: usize,
        next: &mut u32,
        ranks: &mut [Rank],
    ) {
        for component in components(nodes, successors) {
            let (header, body) = (component[0], &component[1..]);
            ranks[header].forward = *next;
            *next += 1;
            if depth == MAX_LOOP_DEPTH {
                for &node in body {
                    ranks[node] = Rank {
                        forward: *next,
                        backward: *next,
                    };
                    *next += 1;
                }
            } else if !body.is_empty() {
                visit(body, successors, depth + 1, next, ranks);
            }
            ranks[header].backward = *next;
            *next += 1;
        }
    }
    let mut ranks = vec![Rank::default(); successors.len()];
    visit(
        &Vec::from_iter(0..successors.len()),
        successors,
        0,
        &mut 0,
        &mut ranks,
    );
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const NODES: usize = 9;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_node_ranks_before_all_that_cannot_come_back_to_it(
            graph in prop::collection::vec(prop::collection::vec(0..NODES, 0..3), NODES),
        ) {
            let mut reaches: Vec<u32> = graph.iter().map(|to| to.iter().fold(0, |set, n| set | 1 << n)).collect();
            for via in 0..NODES {
                for from in 0..NODES {
                    if reaches[from] >> via & 1 == 1 {
                        reaches[from] |= reaches[via];
                    }
                }
            }
            let ranks = rank(&graph);
            for (a, b) in (0..NODES).flat_map(|a| (0..NODES).map(move |b| (a, b))) {
                if reaches[a] >> b & 1 == 1 && reaches[b] >> a & 1 == 0 {
                    prop_assert!(ranks[a].backward < ranks[b].forward);
                }
            }
        }
    }
}
