//! Gives each `reduction` clause the form that suits its items.
//!
//! The compiler hands the runtime a list of addresses, and callbacks that move their bytes.
//!
//! | The items | Become | Module |
//! |---|---|---|
//! | are objects that own memory, or point into themselves | a loop in which threads take turns | `turns` |
//! | are arrays of integers that a loop only updates | one copy for the team, with atomic updates | `array` |
//! | fit in registers | one record, which crosses the team with one barrier | `record` |
//! | are larger | the compiler's list, mended | `list` |

mod array;
mod combiner;
pub mod fuse;
mod list;
mod record;
pub mod scan;
pub mod sections;
mod site;
mod turns;
pub mod unroll;
mod updates;

use std::collections::HashSet;

use combiner::Combiner;
use site::Site;
pub use site::add_flags;

use crate::ir::{Function, Module, Type};
use crate::openmp::{Kernel, Region, Setting, TEAM_REDUCE, TEAMS_REDUCE, reach};

pub const CALLED: &[&str] = &[
    array::START,
    array::FINISH,
    record::TEAM,
    record::CONTRIBUTE,
    record::FOLD,
    record::RESULT,
    record::SHUFFLE_32,
    record::SHUFFLE_64,
    scan::START,
    scan::STEP,
    turns::IN_TEAM,
    turns::HOLD,
    turns::LET_GO,
    turns::IS_TURN,
    turns::END_TURN,
    Region::START,
];

pub fn choose_forms(module: Module) {
    let functions_with = |name| {
        let (calls, mut seen) = (module.calls_of(name), HashSet::new());
        let functions = calls.into_iter().map(|it| it.function());
        functions.filter(|&it| seen.insert(it)).collect::<Vec<_>>()
    };
    let (in_team, in_league) = (functions_with(TEAM_REDUCE), functions_with(TEAMS_REDUCE));
    if in_team.is_empty() && in_league.is_empty() || !module.mark(c"lanework.reductions") {
        return;
    }
    for function in in_team {
        if !array::try_in_team(function) {
            for site in Site::all(function, TEAM_REDUCE) {
                rewrite(&site, &Combiner::of(&site), None);
            }
        }
    }
    for kernel in Kernel::all(module) {
        let parts = reach(kernel.function);
        let bodies = parts.iter().flat_map(|&it| Region::started_by(it));
        let in_regions: HashSet<_> = bodies.filter_map(Region::body).flat_map(reach).collect();
        for function in in_league.iter().filter(|it| parts.contains(it)) {
            for mut site in Site::all(*function, TEAMS_REDUCE) {
                let combiner = Combiner::of(&site);
                array::pass_through_league(&mut site, &combiner);
                if site.items.is_empty() {
                    // The host then allocates no buffer.
                    kernel.set(Setting::ReductionRecords, 0);
                }
                let is_in_region = in_regions.contains(function);
                rewrite(
                    &site,
                    &combiner,
                    Some(League {
                        kernel,
                        is_in_region,
                    }),
                );
            }
        }
    }
    list::mend(module);
}

/// Where a teams reduction stands.
#[derive(Clone, Copy)]
struct League {
    kernel: Kernel,
    /// For `distribute parallel do`, flang reduces across the teams before it leaves the region.
    is_in_region: bool,
}

fn rewrite(site: &Site, combiner: &Combiner, league: Option<League>) {
    if site.items.is_empty() {
        site.replace_with(site.call.ty().zero());
    } else if combiner.needs_objects_in_place {
        turns::take(site, league.is_some());
    } else if record::fits(site.module(), &site.items) {
        record::pack(site, combiner, league);
    }
}

/// Adds an internal function that returns nothing, for the same GPU and level as `model`.
fn add_helper(model: Function, purpose: &str, parameters: &[Type]) -> Function {
    let module = model.module();
    let signature = module.void().returned_from(parameters);
    let helper = module.add_function(&format!("_omp_reduction_{purpose}"), signature);
    helper.make_internal();
    let attributes = helper.attributes().copy_from(model.attributes());
    attributes
        .remove("optnone")
        .remove("noinline")
        .add("convergent");
    helper.describe_like(model);
    helper
}
