//! The sizes of chunks that the plugin asks for, where a loop's clause gives none.

use crate::abi::Kind;
use crate::openmp::state::{settings, team};

fn share(iterations: u64, members: u32) -> u64 {
    let all_but_one = iterations.saturating_sub(1).checked_div(members.into());
    all_but_one.unwrap_or(0) + 1
}

entries! {
    /// For `dist_schedule(static)`.
    __lanework_share_of_team(iterations: u64) -> u64 { share(iterations, team::in_league().count) }

    /// For `schedule(static)`.
    __lanework_share_of_thread(iterations: u64) -> u64 { share(iterations, team::member().count) }

    /// For `schedule(runtime)`.
    __lanework_scheduled_share(iterations: u64) -> u64 {
        match settings::get().runtime_plan() {
            (Kind::Blocks, _) => share(iterations, team::member().count),
            (_, size) => size.min(iterations),
        }
    }
}
