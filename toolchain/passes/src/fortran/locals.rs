//! Moves each `alloca` of constant size to its function's first block.
//!
//! Elsewhere it grows the stack as the code runs, and on AMD by a warp's size times too much.

use crate::ir::{Instruction, Module, Type};

/// Returns the type that an `alloca` of constant size makes room for.
pub(super) fn fixed_type(local: Instruction) -> Option<Type> {
    let (element, count) = local.allocation()?;
    Some(match count.as_integer()? {
        1 => element,
        count => element.array(count.try_into().ok()?),
    })
}

pub fn hoist(module: Module) {
    for function in module.definitions() {
        let start = function.first_instruction();
        for local in function.instructions() {
            if local.block() != start.block() && fixed_type(local).is_some() {
                local.move_before(start);
            }
        }
    }
}
