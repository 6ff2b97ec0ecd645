//! Lets teams without iterations leave a teams reduction at once.
//!
//! The result overwrites the original variable, so by default it waits for every team: one that
//! starts late may still read the original, through `initializer(omp_priv = omp_orig)`. Where no
//! initializer does that, this pass passes `NO_TEAM_READS_ORIGINAL` in place of the data's size.

use device_rtl::abi::NO_TEAM_READS_ORIGINAL;

use crate::ir::Opcode::{LLVMAlloca, LLVMLoad, LLVMStore};
use crate::ir::{Call, Module, Value};
use crate::openmp::TEAMS_REDUCE;

/// The place of the size among the reduction's arguments.
const SIZE: usize = 3;

pub fn let_leave(module: Module) {
    for reduction in module.calls_of(TEAMS_REDUCE) {
        let function = reduction.function();
        // Code that has been optimized before may have inlined an initializer.
        let is_untouched = function
            .parameters()
            .first()
            .and_then(|&it| slot_of(it))
            .is_some();
        if is_untouched && !function.calls().into_iter().any(reads_original) {
            let flag = module.int(64).constant(NO_TEAM_READS_ORIGINAL as i64);
            reduction.set_operand(SIZE, flag);
        }
    }
}

/// clang calls an initializer as `_omp_initializer$(&omp_priv, &omp_orig)`.
fn reads_original(call: Call) -> bool {
    let initializer = call
        .callee()
        .filter(|it| it.name().contains("omp_initializer"));
    initializer.is_some_and(|it| is_used(it.parameters()[1]))
}

/// Returns the stack slot that the front end keeps a parameter in, if that is all it does with it.
fn slot_of(parameter: Value) -> Option<Value> {
    let [user] = parameter.users()[..] else {
        return None;
    };
    let store = user
        .as_instruction()
        .filter(|it| it.opcode() == LLVMStore)?;
    let slot = store.operands()[1];
    let local = slot.without_cast().as_instruction()?;
    (local.opcode() == LLVMAlloca).then_some(slot)
}

fn is_used(parameter: Value) -> bool {
    let is_harmless = |user: Value| {
        user.as_instruction()
            .is_some_and(|user| match user.opcode() {
                LLVMLoad => user.users().is_empty(),
                LLVMStore => user.operands()[0] == parameter,
                _ => false,
            })
    };
    slot_of(parameter).is_none_or(|slot| !slot.users().into_iter().all(is_harmless))
}
