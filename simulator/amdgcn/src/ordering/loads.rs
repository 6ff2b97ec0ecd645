//! Finds the atomic loads that are spelled like plain ones, by the code around them. This is for
//! images that were linked without the plugin, and so have no marks.

use std::ops::RangeInclusive;

use lanework_machine::Scope;

use super::Clues;
use crate::decode::control::Control;
use crate::decode::cross_lane::Exchange;
use crate::decode::memory::{Action, Segment, Transfer};
use crate::decode::scalar::Uniform;
use crate::decode::vector::{Operation, Place};
use crate::decode::{Code, Instruction, Kind};
use crate::syntax::Span;

/// How many instructions a pattern may span. Unoptimised code spills between all its steps.
const REACH: usize = 200;

/// Returns the clues of each instruction.
pub fn guess(code: &Code) -> Vec<Clues> {
    let scope = |(index, instruction): (usize, &Instruction)| {
        let load =
            visible(instruction).filter(|load| matches!(load.action, Action::Load { .. }))?;
        if seeds_exchange(code, index, load) {
            return Some(Scope::Device);
        }
        let fits_team = load.segment != Segment::Scalar
            && (polls(code, index, load)
                || load.segment == Segment::Shared && acquires(code, index));
        fits_team.then_some(Scope::Team)
    };
    let clues = |atomic| Clues {
        atomic,
        guesses: atomic == Some(Scope::Device),
        follows_meeting: true,
        is_sure: false,
    };
    let scopes = code.instructions.iter().enumerate().map(scope);
    scopes.map(clues).collect()
}

/// The access of an instruction, unless it can only reach a stack.
fn visible(instruction: &Instruction) -> Option<&Transfer> {
    match &instruction.kind {
        Kind::Memory(transfer)
            if !matches!(transfer.segment, Segment::Stack | Segment::Buffer(_)) =>
        {
            Some(transfer)
        }
        _ => None,
    }
}

/// The instructions that run after `index` if no conditional branch is taken.
fn successors(code: &Code, index: usize) -> impl Iterator<Item = &Instruction> {
    let next = |&index: &usize| match code.instructions.get(index)?.kind {
        Kind::Control(Control::Branch {
            condition: None,
            target,
        }) => code.index_of(target),
        Kind::Control(Control::Jump { .. } | Control::End | Control::Barrier) => None,
        _ => Some(index + 1),
    };
    std::iter::successors(Some(index), next)
        .skip(1)
        .take(REACH)
        .map_while(|index| code.instructions.get(index))
}

/// An update that has no instruction becomes a compare-and-swap loop, whose first guess is a plain
/// load. A stale guess only costs a round.
fn seeds_exchange(code: &Code, index: usize, load: &Transfer) -> bool {
    let mut accesses = successors(code, index).filter_map(visible);
    accesses
        .find(|next| next.segment != Segment::Scalar)
        .is_some_and(|next| {
            next.size == load.size
                && matches!(
                    next.action,
                    Action::Atomic {
                        expected: Some(_),
                        ..
                    }
                )
        })
}

/// An acquiring load is followed at once by a wait and an invalidation.
fn acquires(code: &Code, index: usize) -> bool {
    let mut rest = successors(code, index).map(|instruction| &instruction.kind);
    let next =
        rest.find(|kind| !matches!(kind, Kind::Control(Control::Wait(_) | Control::Nothing)));
    matches!(next, Some(Kind::Control(Control::Invalidate { .. })))
}

/// A load polls if its loop writes nothing, and sleeps or keeps reading the same address. An
/// optimiser would have moved a plain load out of such a loop.
fn polls(code: &Code, index: usize, load: &Transfer) -> bool {
    let Some(body) = enclosing_loop(code, index) else {
        return false;
    };
    let body = &code.instructions[body];
    let has_effect = |instruction: &Instruction| {
        matches!(
            instruction.kind,
            Kind::Control(Control::Barrier | Control::Jump { .. } | Control::End)
        ) || visible(instruction)
            .is_some_and(|access| matches!(access.action, Action::Store { .. }))
    };
    let sleeps =
        |instruction: &Instruction| matches!(instruction.kind, Kind::Control(Control::Sleep));
    !body.iter().any(has_effect)
        && (body.iter().any(sleeps)
            || !body
                .iter()
                .any(|instruction| moves(&instruction.kind, load)))
}

fn enclosing_loop(code: &Code, index: usize) -> Option<RangeInclusive<usize>> {
    let mut later = code.instructions.iter().enumerate().skip(index).take(REACH);
    later.find_map(|(last, instruction)| match instruction.kind {
        Kind::Control(Control::Branch { target, .. }) => code
            .index_of(target)
            .filter(|&first| first <= index && last - first <= REACH)
            .map(|first| first..=last),
        _ => None,
    })
}

/// Tells whether an instruction may change the address that `load` reads.
fn moves(kind: &Kind, load: &Transfer) -> bool {
    let overlap = |a: Span, b: Span| a.first < b.first + b.count && b.first < a.first + a.count;
    let vector = |span: Span| {
        load.address
            .per_lane
            .is_some_and(|address| overlap(address, span))
    };
    let scalar = |span: Span| matches!(load.address.uniform[0], Uniform::Register(base) if overlap(base, span));
    let is_constant = |operation: &Operation| {
        operation
            .sources
            .iter()
            .all(|source| matches!(source.place, Place::Uniform(Uniform::Constant(_))))
    };
    match kind {
        Kind::Scalar(operation) => scalar(operation.destination),
        Kind::Vector(bundle) => bundle.operations.iter().any(|operation| {
            !is_constant(operation)
                && operation
                    .destination
                    .is_some_and(|destination| vector(destination.span))
        }),
        Kind::CrossLane(Exchange::ReadLane { destination, .. }) => scalar(*destination),
        Kind::Memory(transfer) => match transfer.action {
            Action::Load { destination, .. } if transfer.segment == Segment::Scalar => {
                scalar(destination)
            }
            Action::Load { destination, .. }
            | Action::Atomic {
                destination: Some(destination),
                ..
            } => vector(destination),
            _ => false,
        },
        Kind::Control(_) => false,
        Kind::CrossLane(_) | Kind::Unknown(_) => true,
    }
}
