//! The blocks that follow a given one, and where their ways join again.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, reachable};

pub struct Flow {
    /// Each comes before its successors, except round a loop.
    pub blocks: Vec<Block>,
    /// For each block, the first one that every way from it passes: its immediate postdominator.
    joins: HashMap<Block, Block>,
}

/// Lists the nodes that can be reached from `root`, each after those that it leads to.
fn postorder<T: Copy + Eq + std::hash::Hash>(root: T, next: impl Fn(T) -> Vec<T>) -> Vec<T> {
    let (mut order, mut seen, mut path) =
        (Vec::new(), HashSet::from([root]), vec![(root, next(root))]);
    while let Some((node, left)) = path.last_mut() {
        match left.pop() {
            Some(child) if seen.insert(child) => path.push((child, next(child))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

impl Flow {
    pub fn from(start: Block) -> Self {
        let mut blocks = postorder(start, Block::successors);
        blocks.reverse();

        // `None` stands for the outside, which every block without a successor leads to.
        let after = |block: Block| match block.successors() {
            none if none.is_empty() => vec![None],
            some => some.into_iter().map(Some).collect(),
        };
        let mut before: HashMap<_, Vec<_>> = HashMap::new();
        for &block in &blocks {
            after(block)
                .into_iter()
                .for_each(|it| before.entry(it).or_default().push(Some(block)));
        }
        let order = postorder(None, |node| before.get(&node).cloned().unwrap_or_default());
        let rank: HashMap<_, _> = order
            .iter()
            .enumerate()
            .map(|(rank, &it)| (it, rank))
            .collect();

        // By rank, the nearest join that is known so far. A block in an endless loop has no rank,
        // and a way into one joins no other.
        let outside = order.len() - 1;
        let mut joins = vec![None; order.len()];
        joins[outside] = Some(outside);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (own, block) in order
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(rank, it)| Some((rank, (*it)?)))
            {
                let ways = after(block)
                    .into_iter()
                    .map(|it| rank.get(&it).copied().unwrap_or(outside));
                let join = ways
                    .filter(|&it| joins[it].is_some())
                    .reduce(|mut left, mut right| {
                        while left != right {
                            let lower = if left < right { &mut left } else { &mut right };
                            *lower = joins[*lower].unwrap_or(outside);
                        }
                        left
                    });
                has_changed |= std::mem::replace(&mut joins[own], join) != join;
            }
        }
        let pairs = order
            .iter()
            .zip(joins)
            .filter_map(|(block, join)| Some(((*block)?, order[join?]?)));
        Self {
            blocks,
            joins: pairs.collect(),
        }
    }

    /// Returns the blocks that every way from `block` passes, the nearest first.
    pub fn joins_after(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.joins.get(&block), |it| self.joins.get(it)).copied()
    }

    /// Returns the blocks between a branch and where its ways join.
    pub fn inside(&self, branch: Block) -> Vec<Block> {
        reachable(&branch.successors(), |it| {
            Some(&it) != self.joins.get(&branch)
        })
    }
}
