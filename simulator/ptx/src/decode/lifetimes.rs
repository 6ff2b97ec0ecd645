//! Finds the registers that live only briefly, so that they can share rows.
//!
//! PTX gives every value a new register. Reusing their rows keeps a warp small enough for the
//! host's caches, and makes calls cheap.

use std::collections::HashMap;

use crate::syntax::{Instruction, Operand, StateSpace, Statement};

/// Instructions whose first operand is not a result, though it may be a register.
const NO_RESULT: [&str; 6] = ["bar", "barrier", "brx", "call", "nanosleep", "stackrestore"];

fn names<'a>(operand: &Operand<'a>, found: &mut Vec<&'a str>) {
    match *operand {
        Operand::Name(name, _) | Operand::Not(name) | Operand::Address(Some(name), _) => {
            found.push(name)
        }
        Operand::Pair(first, second) => found.extend([first, second]),
        Operand::Vector(ref parts) | Operand::List(ref parts) => {
            parts.iter().for_each(|part| names(part, found))
        }
        Operand::Number(_) | Operand::Address(None, _) => {}
    }
}

fn overwrites_first_operand(instruction: &Instruction) -> bool {
    let name = instruction.opcode.split('.').next().unwrap_or_default();
    instruction.guard.is_none()
        && !NO_RESULT.contains(&name)
        && matches!(
            instruction.operands[..],
            [
                Operand::Name(..) | Operand::Vector(_) | Operand::Pair(..),
                ..
            ]
        )
}

/// For each statement, the names that are dead after it. Only a name that is written before it is
/// read, with no label between its first and last mention, is ever listed.
pub fn deaths<'a>(body: &[Statement<'a>]) -> Vec<Vec<&'a str>> {
    let mut deaths = vec![Vec::new(); body.len()];
    // The block of a name's first mention, and its last mention, or `None` if it lives longer.
    let mut lives: HashMap<&str, Option<(usize, usize)>> = HashMap::new();
    let (mut order, mut mentioned) = (Vec::new(), Vec::new());
    let (mut block, mut depth) = (0, 0);
    for (index, statement) in body.iter().enumerate() {
        match statement {
            Statement::Open => depth += 1,
            Statement::Close => depth -= 1,
            Statement::Label(_) => block += 1,
            // An inner range could give any name two meanings.
            Statement::Declare(variable) if variable.range.is_some() && depth > 1 => return deaths,
            Statement::Declare(variable) if variable.space == StateSpace::Register => {
                lives.insert(variable.name, None);
            }
            Statement::Instruction(instruction) => {
                let (results, sources) = instruction
                    .operands
                    .split_at(overwrites_first_operand(instruction).into());
                sources
                    .iter()
                    .chain(&instruction.guard)
                    .for_each(|operand| names(operand, &mut mentioned));
                let reads = mentioned.len();
                results
                    .iter()
                    .for_each(|operand| names(operand, &mut mentioned));
                for (position, name) in mentioned.drain(..).enumerate() {
                    let life = lives.entry(name).or_insert_with(|| {
                        order.push(name);
                        (position >= reads).then_some((block, index))
                    });
                    *life = life
                        .filter(|&(first, _)| first == block)
                        .map(|_| (block, index));
                }
            }
            _ => {}
        }
    }
    for name in order {
        if let Some((_, last)) = lives[name] {
            deaths[last].push(name);
        }
    }
    deaths
}
