//! Gives the launch of a `target teams loop` the `num_teams` that clang drops.
//!
//! Unless the clause is a constant, clang passes -1, and the kernel gets one team. The value is
//! still an argument of the function that runs the construct on the host if the launch fails:
//!
//! ```text
//! if __tgt_target_kernel(..., -1, ...) { on_host(..., teams) }
//! on_host(..., teams) { __kmpc_push_num_teams(..., teams, ...) ... }
//! ```

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Module, Value};
use crate::openmp::debug_call;
use crate::origin::stored_for;

/// The place of the number among the arguments of both calls.
const TEAMS: usize = 2;

/// The place of the launch's record among its arguments, and of the number among that one's fields.
const RECORD: usize = 5;
const FIELD: usize = 10;

pub fn restore(module: Module) {
    for launch in module.calls_of("__tgt_target_kernel") {
        if launch.arguments()[TEAMS].as_integer() == Some(-1) {
            restore_in(launch);
        }
    }
}

fn restore_in(launch: Call) -> Option<()> {
    let record = launch.arguments()[RECORD];
    let (layout, _) = record.as_instruction()?.allocation()?;
    let mut after_failure = launch
        .block()
        .successors()
        .first()?
        .instructions()
        .into_iter();
    let on_host = after_failure.find_map(|it| {
        it.as_call()
            .filter(|it| it.callee_name().contains("__omp_offloading_"))
    })?;
    let mut chain = vec![on_host];
    let push = loop {
        let calls = chain.last()?.callee()?.calls();
        if let Some(&push) = calls
            .iter()
            .find(|it| it.callee_name() == "__kmpc_push_num_teams")
        {
            break push;
        }
        chain.push(debug_call(chain.last()?.callee()?)?);
    };

    let code = Builder::before(*launch);
    let teams = repeat(&code, push.arguments()[TEAMS], &chain)?;
    launch.set_operand(TEAMS, teams);
    code.store(teams, code.part(layout, record, FIELD));
    Some(())
}

/// Works out before the launch what `value` will be in the function that a `chain` of calls leads to.
fn repeat(code: &Builder, value: Value, chain: &[Call]) -> Option<Value> {
    if let Some((_, place)) = value.as_parameter() {
        let (call, outer) = chain.split_last()?;
        let argument = call.arguments()[place];
        if !outer.is_empty() {
            return repeat(code, argument, outer);
        }
        let is_early = argument
            .as_instruction()
            .is_none_or(|it| it.block() != call.block());
        return (is_early && argument.ty().bits().is_some()).then_some(argument);
    }
    let Some(instruction) = value.as_instruction() else {
        return value.as_integer().map(|_| value);
    };
    let (opcode, from) = match instruction.opcode() {
        // A parameter has 64 bits, of which a narrower variable is the low ones.
        LLVMLoad => (
            LLVMTrunc,
            *stored_for(instruction)
                .filter(|all| all.len() == 1)?
                .first()?,
        ),
        cast @ (LLVMTrunc | LLVMSExt | LLVMZExt) => (cast, instruction.operands()[0]),
        _ => return None,
    };
    Some(code.cast(opcode, repeat(code, from, chain)?, value.ty()))
}
