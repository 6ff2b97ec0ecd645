//! Recognises the loops that stand for atomic operations.

use lanework_machine::Atomicity;

use crate::code::{Action, AtomicOperator, Instruction};

/// How far a compare-and-swap may be from the load that starts its loop.
const LOOP_REACH: usize = 40;

/// LLVM turns an atomic operation that PTX lacks into a loop around `atom.cas`, and gets the first
/// guess with a plain load. The swap checks that guess, so the load is part of the atomic operation.
pub fn mark_compare_and_swap_loops(code: &mut [Instruction]) {
    for index in 0..code.len() {
        let Action::Atomic(atomic) = &code[index].action else {
            continue;
        };
        let (swap, operator) = (atomic.transfer, atomic.operator);
        let before = &mut code[index.saturating_sub(LOOP_REACH)..=index];
        let Some(header) = before.iter().rposition(|instruction| instruction.is_join) else {
            continue;
        };
        let last_load = before[..header].iter_mut().rev().find_map(|instruction| {
            match &mut instruction.action {
                Action::Load(pieces) => pieces
                    .first_mut()
                    .map(|(load, _)| load)
                    .filter(|load| load.address == swap.address),
                _ => None,
            }
        });
        if let (AtomicOperator::CompareAndSwap, Some(load), Atomicity::Atomic(scope)) =
            (operator, last_load, swap.access.atomicity)
            && load.access.atomicity == Atomicity::Plain
        {
            (load.access.atomicity, load.guesses) = (Atomicity::Unmarked(scope), true);
            if let Action::Atomic(atomic) = &mut code[index].action {
                atomic.transfer.guesses = true;
            }
        }
    }
}
