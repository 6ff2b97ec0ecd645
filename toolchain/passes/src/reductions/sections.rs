//! Mends the copy of a reduced section that does not start at its array's first element.
//!
//! clang copies only the section, and reaches it through an address that lies before the copy:
//!
//! ```text
//! array' = copy + (array - &array[first])
//! ```
//!
//! It takes that address to be aligned as the array is, so the copy is put where that holds. On AMD
//! it may also lie before the stack, where an address of the stack's own space wraps around.

use crate::ir::Opcode::*;
use crate::ir::{Builder, Instruction, Module, Value, Vendor};
use crate::relocate::{can_leave_stack, relocate, size};

/// No access needs more.
const ALIGNMENT: u32 = 64;

/// Returns the section's original and its array, if `shifted` is such an address.
fn original_of(shifted: Instruction) -> Option<[Value; 2]> {
    let operands = |value: Value, opcode| {
        Some(
            value
                .as_instruction()
                .filter(|it| it.opcode() == opcode)?
                .operands(),
        )
    };
    let [_, index] = operands(*shifted, LLVMGetElementPtr)?[..] else {
        return None;
    };
    let [bytes, element] = operands(index, LLVMSDiv)?[..] else {
        return None;
    };
    // In the user's own differences of pointers, the size is a number.
    (element.is_constant() && element.as_integer().is_none()).then_some(())?;
    let original = operands(operands(bytes, LLVMSub)?[1], LLVMPtrToInt)?[0];
    let array = operands(operands(bytes, LLVMSub)?[0], LLVMPtrToInt)?[0];
    let is_at_start =
        original == array || original.as_instruction().is_some() && original.base().1 == Some(0);
    (!is_at_start).then_some([original, array])
}

pub fn mend(module: Module) {
    for shifted in module
        .definitions()
        .into_iter()
        .flat_map(|it| it.instructions())
        .filter(|&it| original_of(it).is_some())
        .collect::<Vec<_>>()
    {
        mend_one(shifted);
    }
}

fn mend_one(shifted: Instruction) -> Option<()> {
    let ([original, array], copy) = (
        original_of(shifted)?,
        shifted.operands()[0].base().0.as_instruction()?,
    );
    let bytes = size(copy).filter(|_| can_leave_stack(copy))?;
    let (module, code) = (copy.function().module(), Builder::before(copy));
    let wide = module.int(64);
    let room = code.alloca(
        module.int(8).array(bytes + u64::from(ALIGNMENT)),
        module.int(32).constant(1),
    );
    room.set_alignment(ALIGNMENT);
    let room = code.cast_pointer(*room, module.pointer());

    let code = Builder::before(original.as_instruction().unwrap_or(copy).next());
    // A section of a pointer, which is read anew later, promises no alignment.
    let start = if array.is_constant() {
        array
    } else {
        original.base().0
    };
    let [from, to] = [start, original].map(|it| code.cast(LLVMPtrToInt, it, wide));
    let phase = code.binary(
        LLVMAnd,
        code.binary(LLVMSub, to, from),
        wide.constant(i64::from(ALIGNMENT) - 1),
    );
    let moved = code.advance(room, phase);
    relocate(copy, moved);

    if module.vendor() == Some(Vendor::Amd) {
        let (code, distance) = (
            Builder::before(shifted),
            shifted.operands()[1].as_instruction()?.operands()[0],
        );
        let address = code.binary(LLVMAdd, code.cast(LLVMPtrToInt, moved, wide), distance);
        shifted.replace_with(code.cast(LLVMIntToPtr, address, module.pointer()));
    }
    Some(())
}
