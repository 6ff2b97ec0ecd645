//! Orders thread 0's accesses with those of all threads, by as few barriers as will do.
//!
//! One goes after each region that anything follows. Any other goes as late as it can: before the
//! first access that conflicts with one since the last barrier.

use std::collections::{HashMap, HashSet};

use super::Gate;
use super::common::Common;
use super::effects::{self, Effect};
use crate::ir::{Block, Builder, Instruction};
use crate::lower::SYNC_BLOCK;
use crate::openmp::Region;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    ByThread0(Effect),
    ReadByAll,
    Region,
}

/// What may have happened since the last barrier.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pending {
    by_thread_0: Effect,
    is_read_by_all: bool,
}

impl Pending {
    const NOTHING: Self = Self {
        by_thread_0: Effect::None,
        is_read_by_all: false,
    };

    fn conflicts_with(self, access: Access) -> bool {
        match access {
            Access::ByThread0(effect) => effect == Effect::Writes && self.is_read_by_all,
            Access::ReadByAll => self.by_thread_0 == Effect::Writes,
            Access::Region => self != Self::NOTHING,
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            by_thread_0: self.by_thread_0.max(other.by_thread_0),
            is_read_by_all: self.is_read_by_all || other.is_read_by_all,
        }
    }

    fn after(self, access: Access) -> Self {
        match access {
            Access::ByThread0(by_thread_0) => self.or(Self {
                by_thread_0,
                ..Self::NOTHING
            }),
            Access::ReadByAll => Self {
                is_read_by_all: true,
                ..self
            },
            Access::Region => Self::NOTHING,
        }
    }
}

/// The kernel as the threads other than thread 0 go through it.
struct Way<'a> {
    common: &'a Common,
    gates: &'a HashMap<Block, Gate>,
}

impl Way<'_> {
    fn successors(&self, block: Block) -> Vec<Block> {
        self.gates
            .get(&block)
            .map_or_else(|| block.successors(), |gate| vec![gate.join])
    }

    fn accesses(&self, block: Block) -> Vec<(Instruction, Access)> {
        if let Some(gate) = self.gates.get(&block) {
            let access = (gate.effect != Effect::None)
                .then_some((block.end(), Access::ByThread0(gate.effect)));
            return access.into_iter().collect();
        }
        let access = |it: Instruction| match it.as_call().and_then(Region::of) {
            Some(_) => Some((it, Access::Region)),
            None => (effects::of(it) == Effect::Reads).then_some((it, Access::ReadByAll)),
        };
        block
            .instructions()
            .into_iter()
            .filter(|&it| self.common.has(it))
            .filter_map(access)
            .collect()
    }

    fn has_access_after(&self, block: Block) -> bool {
        let (mut seen, mut open) = (HashSet::new(), self.successors(block));
        while let Some(block) = open.pop() {
            if !self.accesses(block).is_empty() {
                return true;
            }
            open.extend(
                self.successors(block)
                    .into_iter()
                    .filter(|&it| seen.insert(it)),
            );
        }
        false
    }
}

pub fn add(start: Block, common: &Common, gates: &HashMap<Block, Gate>) {
    let way = Way { common, gates };
    let (mut barriers, mut at_start) = (HashSet::new(), HashMap::from([(start, Pending::NOTHING)]));
    let mut open = vec![start];
    while let Some(block) = open.pop() {
        let (mut pending, accesses) = (at_start[&block], way.accesses(block));
        for (index, &(instruction, access)) in accesses.iter().enumerate() {
            if pending.conflicts_with(access) || barriers.contains(&instruction) {
                barriers.insert(instruction);
                pending = Pending::NOTHING;
            }
            pending = pending.after(access);
            if access == Access::Region
                && (index + 1 < accesses.len() || way.has_access_after(block))
            {
                barriers.insert(instruction.next());
            }
        }
        for next in way.successors(block) {
            let merged = at_start
                .get(&next)
                .map_or(pending, |known| known.or(pending));
            if at_start.insert(next, merged) != Some(merged) {
                open.push(next);
            }
        }
    }
    for before in barriers {
        Builder::before(before).call_named(SYNC_BLOCK, before.function().module().void(), &[]);
    }
}
