//! OpenMP's routines as Fortran calls them without `omp_lib`: with an underscore after the name,
//! and with every argument by its address.

use super::{affinity::*, allocators::*, api::*, locks::*, settings::*, tasks::*};
use crate::abi::allocator::{Handle, Trait};
use crate::openmp::sync::lock::{Lock, NestLock};

/// A parameter after a `*` is the address of the routine's own.
macro_rules! forward {
    ($($name:ident($($(* $read:ident: $number:ty)? $(= $kept:ident: $address:ty)?),+) $(-> $result:ty)? = $routine:ident;)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, reason = "some of the routines are safe")]
        pub unsafe extern "C" fn $name($($($read: &$number)? $($kept: $address)?),+) $(-> $result)? {
            unsafe { $routine($($(*$read)? $($kept)?),+) }
        }
    )*};
}

macro_rules! queries {
    ($($name:ident -> $result:ty = $routine:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name() -> $result {
            $routine() as $result
        }
    )*};
}

queries! {
    omp_get_thread_num_ -> i32 = omp_get_thread_num;
    omp_get_num_threads_ -> i32 = omp_get_num_threads;
    omp_get_max_threads_ -> i32 = omp_get_max_threads;
    omp_get_thread_limit_ -> i32 = omp_get_thread_limit;
    omp_get_num_procs_ -> i32 = omp_get_num_procs;
    omp_in_parallel_ -> i32 = omp_in_parallel;
    omp_get_level_ -> i32 = omp_get_level;
    omp_get_active_level_ -> i32 = omp_get_active_level;
    omp_get_supported_active_levels_ -> i32 = omp_get_supported_active_levels;
    omp_get_max_active_levels_ -> i32 = omp_get_max_active_levels;
    omp_get_team_num_ -> i32 = omp_get_team_num;
    omp_get_num_teams_ -> i32 = omp_get_num_teams;
    omp_get_max_teams_ -> i32 = omp_get_max_teams;
    omp_get_teams_thread_limit_ -> i32 = omp_get_teams_thread_limit;
    omp_is_initial_device_ -> i32 = omp_is_initial_device;
    omp_get_num_devices_ -> i32 = omp_get_num_devices;
    omp_get_device_num_ -> i32 = omp_get_device_num;
    omp_get_initial_device_ -> i32 = omp_get_initial_device;
    omp_get_default_device_ -> i32 = omp_get_default_device;
    omp_get_dynamic_ -> i32 = omp_get_dynamic;
    omp_get_nested_ -> i32 = omp_get_nested;
    omp_get_cancellation_ -> i32 = omp_get_cancellation;
    omp_get_proc_bind_ -> i32 = omp_get_proc_bind;
    omp_get_num_places_ -> i32 = omp_get_num_places;
    omp_get_place_num_ -> i32 = omp_get_place_num;
    omp_get_partition_num_places_ -> i32 = omp_get_partition_num_places;
    omp_in_final_ -> i32 = omp_in_final;
    omp_in_explicit_task_ -> i32 = omp_in_explicit_task;
    omp_get_max_task_priority_ -> i32 = omp_get_max_task_priority;
    omp_get_wtime_ -> f64 = omp_get_wtime;
    omp_get_wtick_ -> f64 = omp_get_wtick;
    omp_get_default_allocator_ -> Handle = omp_get_default_allocator;
}

forward! {
    omp_get_ancestor_thread_num_(*level: i32) -> i32 = omp_get_ancestor_thread_num;
    omp_get_team_size_(*level: i32) -> i32 = omp_get_team_size;
    omp_set_num_threads_(*threads: i32) = omp_set_num_threads;
    omp_set_dynamic_(*is_dynamic: u32) = omp_set_dynamic;
    omp_set_nested_(*is_nested: i32) = omp_set_nested;
    omp_set_max_active_levels_(*levels: i32) = omp_set_max_active_levels;
    omp_set_default_device_(*device: i32) = omp_set_default_device;
    omp_set_schedule_(*kind: u32, *chunk: i32) = omp_set_schedule;
    omp_get_schedule_(=kind: &mut u32, =chunk: &mut u32) = omp_get_schedule;
    omp_get_place_num_procs_(*place: i32) -> i32 = omp_get_place_num_procs;
    omp_get_place_proc_ids_(*place: i32, =ids: *mut i32) = omp_get_place_proc_ids;
    omp_get_partition_place_nums_(=places: *mut i32) = omp_get_partition_place_nums;
    omp_fulfill_event_(*event: usize) = omp_fulfill_event;
    omp_init_lock_(=lock: &mut u64) = omp_init_lock;
    omp_init_lock_with_hint_(=lock: &mut u64, *hint: u32) = omp_init_lock_with_hint;
    omp_destroy_lock_(=lock: &mut u64) = omp_destroy_lock;
    omp_unset_lock_(=lock: Lock<true>) = omp_unset_lock;
    omp_init_nest_lock_(=lock: &mut u64) = omp_init_nest_lock;
    omp_init_nest_lock_with_hint_(=lock: &mut u64, *hint: u32) = omp_init_nest_lock_with_hint;
    omp_destroy_nest_lock_(=lock: &mut u64) = omp_destroy_nest_lock;
    omp_unset_nest_lock_(=lock: *mut NestLock) = omp_unset_nest_lock;
    omp_init_allocator_(*space: usize, *count: i32, =list: *const Trait) -> Handle = omp_init_allocator;
    omp_destroy_allocator_(*allocator: Handle) = omp_destroy_allocator;
    omp_set_default_allocator_(*allocator: Handle) = omp_set_default_allocator;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_set_lock_(lock: Lock<true>) {
    unsafe { omp_set_lock(lock) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_test_lock_(lock: Lock<true>) -> i32 {
    unsafe { omp_test_lock(lock) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_set_nest_lock_(lock: *mut NestLock) {
    unsafe { omp_set_nest_lock(lock) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_test_nest_lock_(lock: *mut NestLock) -> u32 {
    unsafe { omp_test_nest_lock(lock) }
}
