//! Has a combined construct fold each team once.
//!
//! The compiler reduces across the team at the end of each region, and then across the league. Where
//! each thread has its own copy of the team's items, the teams reduction can do both.

use device_rtl::abi::{ReduceFlags, UNROLLED};

use super::record::next_call;
use super::site::{Item, Site, add_flags};
use super::unroll;
use crate::escape::Uses;
use crate::ir::{Function, Instruction, Module};
use crate::openmp::{Region, TEAM_REDUCE, TEAMS_REDUCE, debug_call, loop_body};

pub fn all(module: Module) {
    for call in module.calls_of(TEAMS_REDUCE) {
        for outer in Site::all(call.function(), TEAMS_REDUCE) {
            match Region::started_by(call.function())[..] {
                [region] => _ = around_region(&outer, region),
                [] if module.is_fortran() => _ = in_region(&outer),
                _ => {}
            }
        }
    }
}

/// Returns the function's one reduction, if it is what gives each item of `outer` its value.
fn feeding(function: Function, outer: &Site, gets_result: fn(Instruction) -> bool) -> Option<Site> {
    let [inner]: [Site; 1] = Site::all(function, TEAM_REDUCE).try_into().ok()?;
    let is_fed = |item: &Item| {
        item.address
            .base()
            .0
            .as_instruction()
            .is_some_and(gets_result)
    };
    (inner.items.len() == outer.items.len() && outer.items.iter().all(is_fed)).then_some(inner)
}

/// Whether each thread has its own copy is known only with the kernel's mode, so the runtime decides.
fn around_region(outer: &Site, region: Region) -> Option<()> {
    let body = region.body()?.calls().pop()?.callee()?;
    let body = debug_call(body).and_then(|it| it.callee()).unwrap_or(body);
    let inner = feeding(body, outer, |local| {
        let uses = Uses::of(local);
        uses.get_result_in_region && uses.are_only_reduced_into()
    })?;
    add_flags(inner.call, ReduceFlags::BY_LEAGUE);
    add_flags(outer.call, ReduceFlags::BY_LEAGUE);
    Some(())
}

/// flang has both reductions inside the region, each with a barrier after it.
fn in_region(outer: &Site) -> Option<()> {
    let mut callees = outer
        .call
        .function()
        .calls()
        .into_iter()
        .filter_map(|it| it.callee());
    let inner = callees.find_map(|it| {
        feeding(it, outer, |local| {
            Uses::in_region(local).get_result_in_region
        })
    })?;
    let calls = inner.call.function().calls();
    let combined = calls.into_iter().find(|it| {
        it.callee_name()
            .starts_with("__kmpc_distribute_for_static_loop")
    })?;
    if loop_body(combined).is_some_and(|it| unroll::pays(&it.blocks())) {
        let last = combined.arguments().len() - 1;
        combined.set_operand(last, outer.module().int(8).constant(UNROLLED.into()));
    }
    for barrier in [&inner, outer]
        .map(next_call)
        .into_iter()
        .flatten()
        .flatten()
    {
        if barrier.callee_name() == "__kmpc_barrier" {
            barrier.erase();
        }
    }
    inner.replace_with(inner.call.ty().constant(1));
    add_flags(outer.call, ReduceFlags::BY_LEAGUE);
    Some(())
}
