//! The queries of `omp.h`.

use crate::arch::{Gpu, Hardware};
use crate::openmp::parallel;
use crate::openmp::state::launch::device;
use crate::openmp::state::member::Member;
use crate::openmp::state::{clock, level, team};

/// Returns the place of the caller's ancestor at `depth`, if the caller is that deep.
fn ancestor(depth: i32) -> Option<Member> {
    let exists = depth as u32 <= level::level();
    exists.then(|| {
        if depth == 1 {
            team::outermost()
        } else {
            Member::ALONE
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_thread_num() -> u32 {
    team::member().id
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_threads() -> u32 {
    team::member().count
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_thread_limit() -> u32 {
    parallel::max_threads()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_procs() -> u32 {
    Hardware::block_size()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_in_parallel() -> i32 {
    (team::outermost().count > 1).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_level() -> u32 {
    level::level()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_active_level() -> i32 {
    (team::outermost().count > 1).into()
}

/// Only the outermost region can be active.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_supported_active_levels() -> i32 {
    1
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_ancestor_thread_num(level: i32) -> i32 {
    ancestor(level).map_or(-1, |member| member.id as i32)
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_team_size(level: i32) -> i32 {
    ancestor(level).map_or(-1, |member| member.count as i32)
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_team_num() -> u32 {
    team::in_league().id
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_teams() -> u32 {
    team::in_league().count
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_is_initial_device() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_devices() -> u32 {
    device().num_devices
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_device_num() -> u32 {
    device().device_num
}

/// The host's number follows those of the devices.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_initial_device() -> u32 {
    device().num_devices
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_wtick() -> f64 {
    clock::step()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_wtime() -> f64 {
    clock::seconds()
}
