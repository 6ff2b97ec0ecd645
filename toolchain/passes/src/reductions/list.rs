//! Mends the variables that the compiler's own shuffles read and write.
//!
//! They move an item 8 bytes at a time, also an array of `int` that is aligned to 4. And they store
//! 4 bytes for the last 1 or 2 of an item.

use crate::ir::Opcode::LLVMLoad;
use crate::ir::{Builder, Call, Instruction, Module, Value};
use crate::openmp::{TEAM_REDUCE, TEAMS_REDUCE};

const WORD: u32 = 8;

fn is_shuffled(word: Instruction) -> bool {
    let mut calls = word.users().into_iter().filter_map(Value::as_call);
    calls.any(|it| it.callee_name().starts_with("__kmpc_shuffle_int"))
}

pub fn mend(module: Module) {
    let calls = [TEAM_REDUCE, TEAMS_REDUCE]
        .into_iter()
        .flat_map(|name| module.calls_of(name));
    let functions = calls.flat_map(|call: Call| {
        let callbacks = call
            .arguments()
            .into_iter()
            .filter_map(|it| it.as_function());
        callbacks
            .take(1)
            .map(|shuffle| (shuffle, true))
            .chain([(call.function(), false)])
    });
    for (function, is_shuffle) in functions {
        for local in function.instructions() {
            // A section's copy is aligned as its original is, and a shared one as its type is.
            if is_shuffle && local.opcode() == LLVMLoad && is_shuffled(local) {
                local.set_alignment(1);
            }
            let Some((content, count)) = local.allocation() else {
                continue;
            };
            let bytes = module.size_of(content);
            if bytes >= WORD.into() {
                local.set_alignment(local.alignment().max(WORD));
            }
            if is_shuffle && !bytes.is_multiple_of(4) {
                let padded = Builder::before(local).alloca(module.int(8).array(bytes + 4), count);
                padded.set_alignment(local.alignment().max(4));
                local.replace_with(padded);
            }
        }
    }
}
