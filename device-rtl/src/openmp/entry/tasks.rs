//! Tasks, taskgroups, task reductions and task graphs.

use core::ffi::c_void;

use crate::abi::Ident;
use crate::abi::task::{Clauses, Dependence, Descriptor, DuplicateFn, ReductionItem, TaskFn};
use crate::openmp::state;
use crate::openmp::sync::lockstep;
use crate::openmp::task::split::Wish;
use crate::openmp::task::taskloop::Loop;
use crate::openmp::task::{Flags, Task, graph, group, life, may_make_tasks, reduction, run, wait};

unsafe fn list<'a, T>(first: *const T, count: u32) -> &'a [T] {
    match count {
        0 => &[],
        _ => unsafe { core::slice::from_raw_parts(first, count as usize) },
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_task_alloc(
    location: *const Ident,
    _thread: i32,
    clauses: Clauses,
    own_bytes: usize,
    shareds_bytes: usize,
    body: Option<TaskFn>,
) -> *mut Descriptor {
    checked!(unsafe { crate::debug::thread::at(location) });
    life::create(clauses, own_bytes, shareds_bytes, body).descriptor()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_task(
    _location: *const Ident,
    _thread: i32,
    task: *mut Descriptor,
) -> i32 {
    unsafe { life::submit(Task::of(task), &[], false) };
    0
}

/// The compilers leave the second list empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_task_with_deps(
    _location: *const Ident,
    _thread: i32,
    task: *mut Descriptor,
    count: u32,
    dependences: *const Dependence,
    _unaliased_count: u32,
    _unaliased: *const Dependence,
) -> i32 {
    unsafe { life::submit(Task::of(task), list(dependences, count), false) };
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_task_begin_if0(
    _location: *const Ident,
    _thread: i32,
    task: *mut Descriptor,
) {
    unsafe { life::begin_undeferred(Task::of(task)) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_task_complete_if0(
    _location: *const Ident,
    _thread: i32,
    task: *mut Descriptor,
) {
    unsafe { life::end_undeferred(Task::of(task)) };
}

/// A team's threads are all equally near to memory, so the hint changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_omp_reg_task_with_affinity(
    _location: *const Ident,
    _thread: i32,
    _task: *mut Descriptor,
    _count: i32,
    _items: *const c_void,
) -> i32 {
    0
}

/// One thread may wait for an event that another fulfills, as it would for a lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_task_allow_completion_event(
    _location: *const Ident,
    _thread: i32,
    task: *mut Descriptor,
) -> *mut Descriptor {
    lockstep::pause_for_thread();
    life::detach(unsafe { Task::of(task) });
    task
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_fulfill_event(event: usize) {
    unsafe { run::fulfill(Task::of(event as *mut Descriptor)) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_taskwait(location: *const Ident, _thread: i32) -> i32 {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitTaskwait);
    wait::for_children();
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_omp_taskwait_deps_51(
    location: *const Ident,
    _thread: i32,
    count: u32,
    dependences: *const Dependence,
    _unaliased_count: u32,
    _unaliased: *const Dependence,
    nowait: i32,
) {
    checked!(unsafe { crate::debug::thread::at(location) });
    in_state!(WaitTaskwait);
    if may_make_tasks() {
        life::wait_for_dependences(unsafe { list(dependences, count) }, nowait != 0);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_omp_taskyield(_location: *const Ident, _thread: i32, _part: i32) -> i32 {
    wait::yield_once();
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_taskgroup(_location: *const Ident, _thread: i32) {
    if may_make_tasks() {
        group::begin();
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_end_taskgroup(location: *const Ident, _thread: i32) {
    checked!(unsafe { crate::debug::thread::at(location) });
    if may_make_tasks() {
        group::end();
    }
}

/// `clause` is 1 for `grainsize` and 2 for `num_tasks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_taskloop_5(
    _location: *const Ident,
    _thread: i32,
    pattern: *mut Descriptor,
    condition: i32,
    lower: *mut u64,
    upper: *mut u64,
    step: i64,
    nogroup: i32,
    clause: i32,
    value: u64,
    is_strict: i32,
    duplicate: Option<DuplicateFn>,
) {
    let wish = match (clause, is_strict) {
        (1, 0) => Wish::Grain(value),
        (1, _) => Wish::StrictGrain(value),
        (2, _) => Wish::Tasks(value),
        _ => Wish::Default,
    };
    let taskloop = Loop {
        pattern: unsafe { Task::of(pattern) },
        bounds: [lower, upper],
        step,
        wish,
        duplicate,
        is_undeferred: condition == 0,
        has_group: nogroup == 0,
    };
    unsafe { taskloop.run() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_taskloop(
    location: *const Ident,
    thread: i32,
    pattern: *mut Descriptor,
    condition: i32,
    lower: *mut u64,
    upper: *mut u64,
    step: i64,
    nogroup: i32,
    clause: i32,
    value: u64,
    duplicate: Option<DuplicateFn>,
) {
    unsafe {
        __kmpc_taskloop_5(
            location, thread, pattern, condition, lower, upper, step, nogroup, clause, value, 0,
            duplicate,
        );
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_taskred_init(
    _thread: i32,
    count: u32,
    items: *const ReductionItem,
) -> *const c_void {
    match may_make_tasks() {
        true => reduction::start(unsafe { list(items, count) }),
        false => core::ptr::null(),
    }
}

/// Each thread gets a group that reduces into its own copy. The usual reduction then follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_taskred_modifier_init(
    location: *const Ident,
    thread: i32,
    _is_worksharing: i32,
    count: u32,
    items: *const ReductionItem,
) -> *const c_void {
    __kmpc_taskgroup(location, thread);
    unsafe { __kmpc_taskred_init(thread, count, items) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_task_reduction_modifier_fini(
    location: *const Ident,
    thread: i32,
    _is_worksharing: i32,
) {
    unsafe { __kmpc_end_taskgroup(location, thread) };
}

/// The group is found from the task, since a replayed task has the handle of an earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kmpc_task_reduction_get_th_data(
    _thread: i32,
    _group: *const c_void,
    variable: *mut c_void,
) -> *mut c_void {
    unsafe { reduction::own_copy(variable) }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_in_final() -> i32 {
    Task::current()
        .is_some_and(|task| task.has(Flags::FINAL))
        .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_in_explicit_task() -> i32 {
    Task::current()
        .is_some_and(|task| task.has(Flags::EXPLICIT))
        .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_max_task_priority() -> i32 {
    i32::MAX
}

/// Returns 1 if the caller is to run the region. Bit 1 of `flags` asks for a new recording.
#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_start_record_task(
    _location: *const Ident,
    _thread: i32,
    flags: i32,
    id: i32,
) -> i32 {
    if flags & 2 != 0 {
        graph::reset(id);
    }
    graph::begin(id).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn __kmpc_end_record_task(
    _location: *const Ident,
    _thread: i32,
    _flags: i32,
    _id: i32,
) {
    if may_make_tasks() {
        graph::end();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_reset_taskgraph(id: i32) {
    if state::task::may_exist() {
        graph::reset(id);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn lanework_print_taskgraph(id: i32) -> i32 {
    (state::task::may_exist() && graph::print(id)).into()
}
