//! Tells each request for a chunk what the start of its loop was told: see `KnownSchedule`.
//!
//! ```text
//! __kmpc_dispatch_init(.., schedule, .., chunk)
//! while __kmpc_dispatch_next(.., thread, ..)     =>     while __kmpc_dispatch_next(.., known, ..)
//! ```

use device_rtl::abi::KnownSchedule;

use crate::ir::{Function, Module};

// The places of the arguments.
const THREAD: usize = 1;
const SCHEDULE: usize = 2;
const CHUNK: usize = 6;

pub fn tell_schedules(module: Module) {
    let is_start = |it: &Function| it.name().starts_with("__kmpc_dispatch_init");
    for start in module
        .functions()
        .into_iter()
        .filter(is_start)
        .flat_map(Function::callers)
    {
        let (arguments, after) = (start.arguments(), start.block().successors());
        let (Some(schedule), [test]) = (arguments[SCHEDULE].as_integer(), &after[..]) else {
            continue;
        };
        let known =
            KnownSchedule::encode(schedule as i32, arguments[CHUNK].as_integer() == Some(1));
        let mut calls = test
            .instructions()
            .into_iter()
            .filter_map(|it| it.as_call());
        if let Some(next) = calls.find(|it| it.callee_name().starts_with("__kmpc_dispatch_next")) {
            next.set_operand(THREAD, module.int(32).constant(known.into()));
        }
    }
}
