//! Vector clocks that stay cheap with very many teams.
//!
//! A reduction passes one clock through every team of a launch. Copying it each time would be
//! quadratic, so the clocks of other teams sit in an immutable radix tree whose versions share
//! their unchanged branches.

use std::collections::HashMap;
use std::sync::Arc;

use crate::MAX_TEAM_THREADS;

const MAX_WARPS: usize = MAX_TEAM_THREADS as usize / 32;
const DIGIT_BITS: u32 = 4;
const LEVELS: u32 = u32::BITS / DIGIT_BITS;

type Tree = Option<Arc<Node>>;

pub(super) enum Node {
    Branch([Tree; 1 << DIGIT_BITS]),
    /// The clocks of one team's warps.
    Leaf([u32; MAX_WARPS]),
}

fn digit(team: u32, level: u32) -> usize {
    (team >> (level * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
}

fn find(tree: &Tree, team: u32) -> Option<&[u32; MAX_WARPS]> {
    let mut node = tree.as_ref()?;
    let mut level = LEVELS;
    loop {
        match &**node {
            Node::Leaf(clocks) => return Some(clocks),
            Node::Branch(children) => {
                level -= 1;
                node = children[digit(team, level)].as_ref()?;
            }
        }
    }
}

fn singleton(team: u32, clocks: [u32; MAX_WARPS]) -> Tree {
    let mut node = Node::Leaf(clocks);
    for level in 0..LEVELS {
        let mut children: [Tree; _] = Default::default();
        children[digit(team, level)] = Some(Arc::new(node));
        node = Node::Branch(children);
    }
    Some(Arc::new(node))
}

fn same(a: &Tree, b: &Tree) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

fn later(a: &[u32; MAX_WARPS], b: &[u32; MAX_WARPS]) -> [u32; MAX_WARPS] {
    std::array::from_fn(|warp| a[warp].max(b[warp]))
}

/// Returns one of its arguments wherever it can, so that later unions find them identical.
fn union(a: &Tree, b: &Tree) -> Tree {
    let (Some(x), Some(y)) = (a, b) else {
        return a.as_ref().or(b.as_ref()).cloned();
    };
    if Arc::ptr_eq(x, y) {
        return a.clone();
    }
    let (is_a, is_b, node) = match (&**x, &**y) {
        (Node::Leaf(x), Node::Leaf(y)) => {
            let clocks = later(x, y);
            (clocks == *x, clocks == *y, Node::Leaf(clocks))
        }
        (Node::Branch(x), Node::Branch(y)) => {
            let children: [Tree; _] = std::array::from_fn(|i| union(&x[i], &y[i]));
            let equals = |other: &[Tree]| children.iter().zip(other).all(|(p, q)| same(p, q));
            (equals(x), equals(y), Node::Branch(children))
        }
        _ => unreachable!("all leaves are equally deep"),
    };
    match (is_a, is_b) {
        (_, true) => b.clone(),
        (true, _) => a.clone(),
        _ => Some(Arc::new(node)),
    }
}

/// For each node that has been pruned, itself and the result.
pub(super) type Pruned = HashMap<*const Node, [Tree; 2]>;

/// Drops the teams that `keep` refuses. `prefix` holds the digits that lead to `tree`.
fn prune(tree: &Tree, prefix: u32, keep: &dyn Fn(u32) -> bool, done: &mut Pruned) -> Tree {
    let node = tree.as_ref()?;
    let Node::Branch(old) = &**node else {
        return tree.clone().filter(|_| keep(prefix));
    };
    if let Some([_, result]) = done.get(&Arc::as_ptr(node)) {
        return result.clone();
    }
    let new: [Tree; _] =
        std::array::from_fn(|i| prune(&old[i], prefix << DIGIT_BITS | i as u32, keep, done));
    let result = if new.iter().zip(old).all(|(p, q)| same(p, q)) {
        tree.clone()
    } else {
        new.iter()
            .any(Option::is_some)
            .then(|| Arc::new(Node::Branch(new)))
    };
    done.insert(Arc::as_ptr(node), [tree.clone(), result.clone()]);
    result
}

/// For each warp, the latest clock whose accesses are known to have happened.
#[derive(Clone)]
pub(crate) struct View {
    /// The serial number of the team that `warps` describes.
    pub team: u32,
    pub warps: [u32; MAX_WARPS],
    others: Tree,
}

impl View {
    pub fn new(team: u32) -> Self {
        Self {
            team,
            warps: [0; MAX_WARPS],
            others: None,
        }
    }

    #[inline]
    pub fn clock(&self, team: u32, warp: usize) -> u32 {
        if team == self.team {
            self.warps[warp]
        } else {
            find(&self.others, team).map_or(0, |clocks| clocks[warp])
        }
    }

    pub(super) fn knows_other_teams(&self) -> bool {
        self.others.is_some()
    }

    /// Forgets the other teams that `keep` refuses.
    pub(super) fn retain(&mut self, keep: &dyn Fn(u32) -> bool, done: &mut Pruned) {
        self.others = prune(&self.others, 0, keep, done);
    }

    pub fn join(&mut self, other: &Self) {
        if !same(&self.others, &other.others) {
            self.others = union(&self.others, &other.others);
        }
        if other.team == self.team {
            self.warps = later(&self.warps, &other.warps);
            return;
        }
        if let Some(clocks) = find(&other.others, self.team) {
            self.warps = later(&self.warps, clocks);
        }
        if find(&self.others, other.team).is_none_or(|known| later(known, &other.warps) != *known) {
            self.others = union(&self.others, &singleton(other.team, other.warps));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const TEAMS: [u32; 5] = [0, 1, 17, 100_000, u32::MAX];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn views_agree_with_dense_clocks(
            joins in prop::collection::vec((0..10usize, 0..10usize), 0..80),
        ) {
            let mut views: Vec<_> = (0..10).map(|actor| View::new(TEAMS[actor / 2])).collect();
            let mut dense = [[0; 10]; 10];
            for (from, to) in joins {
                views[from].warps[from % 2] += 1;
                dense[from][from] += 1;
                let sent = views[from].clone();
                views[to].join(&sent);
                dense[to] = std::array::from_fn(|actor| dense[to][actor].max(dense[from][actor]));
            }
            for (view, clocks) in views.iter().zip(dense) {
                for (actor, clock) in clocks.into_iter().enumerate() {
                    prop_assert_eq!(view.clock(TEAMS[actor / 2], actor % 2), clock);
                }
            }

            let (keep, mut done) = (|team| team % 2 == 1, Pruned::new());
            for (view, clocks) in views.iter_mut().zip(dense) {
                view.retain(&keep, &mut done);
                for (actor, clock) in clocks.into_iter().enumerate() {
                    let team = TEAMS[actor / 2];
                    let expected = if keep(team) || team == view.team { clock } else { 0 };
                    prop_assert_eq!(view.clock(team, actor % 2), expected);
                }
            }
        }
    }
}
