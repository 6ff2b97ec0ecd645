//! Chooses the schedule of each `distribute` loop for which the user has not.
//!
//! In an SPMD kernel clang deals such a loop to the teams in chunks of one block, and starts a
//! region for each chunk. This pass changes only the codes that it passes to the runtime:
//!
//! | The loop | Becomes |
//! |---|---|
//! | has a region whose `for` has the default schedule too | `GRID`: one loop over all threads |
//! | has a region with the user's schedule | `RUNS`: one chunk, and so one region, for each team |
//! | has none, as for `teams loop` under a separate `target` | `SPREAD`: one loop over all threads |

use device_rtl::abi::{ReduceFlags, RegionFlags, Static};

use crate::ir::Opcode::{LLVMLoad, LLVMStore};
use crate::ir::{Call, Module, reachable};
use crate::openmp::{Region, TEAMS_REDUCE, debug_call};
use crate::origin::{accesses, is_same_in_league, unconverted};
use crate::reductions;
use crate::static_loop::{Init, forbid_unrolling};

pub fn choose_schedules(module: Module) {
    let inits = Init::all(module, "__kmpc_distribute_static_init");
    for init in inits.into_iter().filter(|&init| is_default(init)) {
        let regions = Region::started_by(init.0.function());
        match regions.iter().find(|&&region| takes_bounds(region, init)) {
            None => spread(init, &regions),
            Some(&region) => match inner_loop(region, init) {
                Some(inner) => join(init, region, inner),
                None => init.set_schedule(Static::RUNS),
            },
        }
    }
}

fn is_default(init: Init) -> bool {
    let chunk = unconverted(init.argument(Init::CHUNK)).as_call();
    init.has_schedule(Static::DISTRIBUTE_CHUNKS)
        && chunk.is_some_and(|it| it.callee_name() == "__kmpc_get_hardware_num_threads_in_block")
}

/// Returns true if `region` is given the chunk's bounds, and so is the loop's `parallel for`.
fn takes_bounds(region: Region, init: Init) -> bool {
    let list = region.argument(Region::LIST).base().0;
    region.0.block().instructions().into_iter().any(|store| {
        let is_first_entry =
            store.opcode() == LLVMStore && store.operands()[1].base() == (list, Some(0));
        let load = is_first_entry
            .then(|| unconverted(store.operands()[0]).as_instruction())
            .flatten();
        load.is_some_and(|it| {
            it.opcode() == LLVMLoad && it.operands()[0] == init.argument(Init::LOWER)
        })
    })
}

/// Returns the region's loop, if the two can be one.
fn inner_loop(region: Region, outer: Init) -> Option<Init> {
    let body = region.body()?;
    let inner = Init::of_region(debug_call(body).and_then(Call::callee).unwrap_or(body))?;
    // Each thread works out its iterations from its team's size, so all teams must have one size.
    // And the team that has the last iteration is picked before its size is known.
    let clauses = [Region::CONDITION, Region::THREADS].map(|place| region.argument(place));
    let has_known_size = !region.may_narrow(i64::MAX)
        || !outer.asks_for_last() && clauses.into_iter().all(is_same_in_league);
    (inner.deals_single_iterations() && has_known_size).then_some(inner)
}

fn join(outer: Init, region: Region, inner: Init) {
    outer.set_schedule(Static::GRID);
    inner.set_schedule(Static::GRID);
    keep_rolled(inner);
    run_once(outer, region);
}

/// The region gets the whole loop, which clang has found not to be empty. So it runs exactly once.
fn run_once(outer: Init, region: Region) -> Option<()> {
    let [head] = region.0.block().predecessors()[..] else {
        return None;
    };
    let [_, exit] = head.successors()[..] else {
        return None;
    };
    let step = accesses(outer.argument(Init::STRIDE)).0.first()?.block();
    let after_step = reachable(&[step], |it| it != head);
    let latch = head
        .predecessors()
        .into_iter()
        .find(|it| after_step.contains(it))?;
    latch.redirect(head, exit);
    head.end()
        .set_operand(0, outer.0.function().module().int(1).constant(1));
    Some(())
}

fn spread(init: Init, regions: &[Region]) {
    init.set_schedule(Static::SPREAD);
    keep_rolled(init);
    for region in regions {
        region.add_flags(RegionFlags::ALONE);
    }
    let calls = init.0.function().calls().into_iter();
    for reduction in calls.filter(|call| call.callee_name() == TEAMS_REDUCE) {
        reductions::add_flags(reduction, ReduceFlags::BY_LEAGUE);
    }
}

/// Unrolling would first divide the loop's length by the grid's, which is often all of its work.
fn keep_rolled(init: Init) {
    for step in accesses(init.argument(Init::STRIDE)).0 {
        forbid_unrolling(step);
    }
}
