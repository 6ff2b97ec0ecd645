//! Which of a host task's `target nowait` children nothing orders.
//!
//! Whatever might order two of them is taken to, so this can hide a race but never invents one.

use std::collections::VecDeque;

use lanework_machine::Origin;

/// How many unfinished children a new one is compared with.
const WINDOW: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Dependence {
    Reads(usize),
    Writes(usize),
    AllMemory,
}

impl Dependence {
    fn conflicts_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Reads(_), Self::Reads(_)) => false,
            (Self::Reads(a) | Self::Writes(a), Self::Reads(b) | Self::Writes(b)) => a == b,
            _ => true,
        }
    }
}

struct Child {
    origin: Origin,
    dependences: Vec<Dependence>,
}

/// The target tasks that one task has made and not yet waited for, oldest first.
#[derive(Default)]
pub struct Children(VecDeque<Child>);

impl Children {
    /// The children that a task with these dependences does not wait for, even through others.
    pub fn unordered_with(&self, dependences: &[Dependence]) -> Vec<u64> {
        let awaited = self.0.iter().filter(|child| {
            let mut theirs = child.dependences.iter();
            theirs.any(|their| dependences.iter().any(|own| own.conflicts_with(*their)))
        });
        let mut tasks: Vec<_> = self.0.iter().map(|child| child.origin.task).collect();
        for Child { origin, .. } in awaited {
            tasks.retain(|task| *task > origin.task || origin.unordered.contains(task));
        }
        tasks
    }

    /// Adds a target task, whose number is higher than the others'.
    pub fn add(&mut self, task: u64, dependences: Vec<Dependence>) -> Origin {
        let unordered = self.unordered_with(&dependences);
        if self.0.len() == WINDOW {
            self.0.pop_front();
        }
        let origin = Origin { task, unordered };
        self.0.push_back(Child {
            origin: origin.clone(),
            dependences,
        });
        origin
    }

    /// Forgets those that host code waits for, as it may tell any other code that they are done.
    pub fn wait_for(&mut self, dependences: &[Dependence]) {
        let unordered = self.unordered_with(dependences);
        (self.0).retain(|child| unordered.contains(&child.origin.task));
    }

    pub fn remove(&mut self, task: u64) {
        self.0.pop_back_if(|last| last.origin.task == task);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn dependence() -> impl Strategy<Value = Dependence> {
        prop_oneof![
            8 => (0..5usize).prop_map(Dependence::Reads),
            8 => (0..5usize).prop_map(Dependence::Writes),
            1 => Just(Dependence::AllMemory),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn recent_tasks_are_unordered_just_if_no_path_joins_them(
            tasks in prop::collection::vec(prop::collection::vec(dependence(), 0..3), 1..100),
        ) {
            let (mut children, mut ancestors) = (Children::default(), Vec::<u128>::new());
            for (new, own) in tasks.iter().enumerate() {
                let awaited = (0..new).filter(|&old| {
                    tasks[old].iter().any(|a| own.iter().any(|b| a.conflicts_with(*b)))
                });
                ancestors.push(awaited.fold(0, |all, old| all | ancestors[old] | 1 << old));
                let recent = new.saturating_sub(WINDOW) as u64..new as u64;
                let expected: Vec<_> = recent.filter(|old| ancestors[new] >> old & 1 == 0).collect();
                prop_assert_eq!(children.add(new as u64, own.clone()).unordered, expected);
            }
        }
    }
}
