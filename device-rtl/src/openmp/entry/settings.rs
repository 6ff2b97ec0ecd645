//! The routines of `omp.h` that set and get control variables.

use crate::arch::host;
use crate::openmp::parallel;
use crate::openmp::state::controls::{CHUNK, DYNAMIC, Field, MONOTONIC, SCHEDULE, SERIAL, THREADS};
use crate::openmp::state::settings;

/// The bit of `omp_sched_t` that is not its kind.
const MONOTONIC_BIT: u32 = 31;

fn set(field: Field, value: u32) {
    settings::set(settings::get().with(field, value));
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_set_num_threads(threads: i32) {
    set(THREADS, threads.max(1) as u32);
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_max_threads() -> u32 {
    let asked = settings::get().team_size();
    asked.unwrap_or_else(parallel::max_threads)
}

/// A team gets the threads that it asks for, as far as there are any, with either value.
#[unsafe(no_mangle)]
pub extern "C" fn omp_set_dynamic(is_dynamic: u32) {
    set(DYNAMIC, is_dynamic);
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_dynamic() -> u32 {
    settings::get().get(DYNAMIC)
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_set_max_active_levels(levels: i32) {
    if levels >= 0 {
        set(SERIAL, (levels == 0).into());
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_max_active_levels() -> u32 {
    1 - settings::get().get(SERIAL)
}

/// True allows as many active levels as are supported, which is one.
#[unsafe(no_mangle)]
pub extern "C" fn omp_set_nested(is_nested: i32) {
    if is_nested != 0 {
        set(SERIAL, 0);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_nested() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_set_schedule(kind: u32, chunk: i32) {
    let (plain, is_monotonic) = (kind & !(1 << MONOTONIC_BIT), kind >> MONOTONIC_BIT);
    // Only `static` has a form without chunks.
    let chunk = chunk.max((plain != 1).into()) as u32;
    let changed = settings::get().with(SCHEDULE, plain).with(CHUNK, chunk);
    settings::set(changed.with(MONOTONIC, is_monotonic));
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_schedule(kind: &mut u32, chunk: &mut u32) {
    let now = settings::get();
    (*kind, *chunk) = now.schedule();
    *kind |= now.get(MONOTONIC) << MONOTONIC_BIT;
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_set_default_device(device: i32) {
    settings::set(settings::get().with_device(device));
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_default_device() -> i32 {
    settings::get().device()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_cancellation() -> i32 {
    host::allows_cancellation().into()
}

// The host sizes each league, so the device's own two limits are never set.

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_max_teams() -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_teams_thread_limit() -> i32 {
    0
}

/// Returns `omp_control_tool_notool`: no tool runs on the device.
#[unsafe(no_mangle)]
pub extern "C" fn omp_control_tool(_command: i32, _modifier: i32, _argument: *const u8) -> i32 {
    -2
}
