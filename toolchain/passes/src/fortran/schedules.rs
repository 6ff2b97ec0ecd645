//! Passes `schedule` and `dist_schedule` on to the runtime's loop.
//!
//! flang drops them, so `flang-driver` leaves a marker in the loop's body:
//!
//! ```text
//! __kmpc_for_static_loop_4u(..., body, record, trips, threads, 0, ...)
//! body(iteration, record) { __lanework_chunks(0, record.size) ... }
//! ```
//!
//! The size then stands in place of that 0.

use anyhow::Result;

use crate::ir::Opcode::*;
use crate::ir::{Builder, Call, Module, Value};
use crate::openmp::{loop_body, refusal};

/// The marker's arguments that are no size.
const ANY: i64 = 0;
const ONE_EACH: i64 = -1;
const AT_RUN_TIME: i64 = -2;

/// The places of a loop's arguments.
const RECORD: usize = 2;
const TRIPS: usize = 3;

pub fn restore(module: Module) -> Result<()> {
    for marker in module.calls_of("__lanework_chunks") {
        let users = marker.function().users().into_iter();
        let mut loops = users.filter_map(Value::as_call);
        let call = loops.find(|&it| loop_body(it) == Some(marker.function()));
        if call.and_then(|call| set_chunks(call, marker)).is_none() {
            return Err(refusal(
                *marker,
                "the size of this loop's chunks is lost in flang's code",
                "Put it in a variable before the construct, or drop the clause",
            ));
        }
        marker.erase();
    }
    Ok(())
}

fn set_chunks(call: Call, marker: Call) -> Option<()> {
    let (name, code) = (call.callee_name(), Builder::before(*call));
    let (trips, long) = (call.arguments()[TRIPS], marker.arguments()[0].ty());
    let places = match () {
        _ if name.contains("distribute_for") => [Some(5), Some(6)],
        _ if name.contains("distribute") => [Some(4), None],
        _ => [None, Some(5)],
    };
    let even_shares = ["__lanework_share_of_team", "__lanework_share_of_thread"];
    // The threads share out what their team has got.
    let mut whole = code.cast(LLVMZExt, trips, long);
    for ((asked, place), even) in marker.arguments().into_iter().zip(places).zip(even_shares) {
        let Some(place) = place else { continue };
        whole = match asked.as_integer() {
            Some(ANY) => continue,
            Some(ONE_EACH) => code.call_named(even, long, &[whole]),
            Some(AT_RUN_TIME) => code.call_named("__lanework_scheduled_share", long, &[whole]),
            _ => code.call_named("llvm.umin.i64", long, &[repeat(asked, call)?, whole]),
        };
        call.set_operand(place, code.cast(LLVMTrunc, whole, trips.ty()));
    }
    Some(())
}

/// Works out before the `call` of a loop what `value` is in its body.
fn repeat(value: Value, call: Call) -> Option<Value> {
    if let Some((_, place)) = value.as_parameter() {
        return (place == 1).then(|| call.arguments()[RECORD]);
    }
    let Some(instruction) = value.as_instruction() else {
        return Some(value);
    };
    let steps = [LLVMLoad, LLVMGetElementPtr, LLVMSExt, LLVMZExt, LLVMTrunc];
    steps.contains(&instruction.opcode()).then_some(())?;
    let operands = instruction.operands().into_iter();
    let operands: Option<Vec<_>> = operands.map(|it| repeat(it, call)).collect();
    let (operands, copy) = (operands?, instruction.copy_before(*call));
    for (index, operand) in operands.into_iter().enumerate() {
        copy.set_operand(index, operand);
    }
    Some(*copy)
}
