//! Follows the host's tasks through OMPT, OpenMP's interface for tools.
//!
//! The launcher names the driver as the tool, unless the user has one. The codes are `omp-tools.h`'s.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lanework_machine::{Options, Origin};
use parking_lot::Mutex;

use crate::tasks::{Children, Dependence};

const TASK_CREATE: c_int = 5;
const TASK_SCHEDULE: c_int = 6;
const IMPLICIT_TASK: c_int = 7;
const DEPENDENCES: c_int = 18;
const SYNC_REGION: c_int = 23;

const SCOPE_END: c_int = 2;
const COMPLETE: c_int = 1;
const IS_TARGET: c_int = 0x8;
/// Explicit and undeferred.
const RUNS_AT_ONCE: c_int = 0x0800_0004;
const IS_FINAL: c_int = 0x2000_0000;

/// The word that libomp keeps for us with each task: its number, or 0 while it has none.
type Data<'a> = Option<&'a AtomicU64>;

type Pointer = *mut c_void;
type GetTask =
    extern "C" fn(c_int, Pointer, &mut Data<'static>, Pointer, Pointer, Pointer) -> c_int;

#[repr(C)]
struct RawDependence {
    address: usize,
    kind: c_int,
}

#[derive(Default)]
struct Task {
    is_target: bool,
    /// The target tasks made before it that it need not wait for, where that is known.
    unordered: Vec<u64>,
    children: Children,
}

static GET_TASK: OnceLock<GetTask> = OnceLock::new();
static TASKS: Mutex<BTreeMap<u64, Task>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The parent of the task that this thread made last, which its dependences are about.
    static PARENT: Cell<u64> = const { Cell::new(0) };
}

fn fresh_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

fn number(task: Data) -> u64 {
    task.map_or(0, |word| word.load(Relaxed))
}

fn numbered(task: &AtomicU64) -> u64 {
    if task.load(Relaxed) == 0 {
        task.store(fresh_number(), Relaxed);
    }
    task.load(Relaxed)
}

/// The origin of a launch that the calling thread makes now, if it may be unordered with another.
pub fn origin() -> Option<Origin> {
    let mut current = None;
    GET_TASK.get()?(
        0,
        null_mut(),
        &mut current,
        null_mut(),
        null_mut(),
        null_mut(),
    );
    let tasks = TASKS.lock();
    let task = tasks.get(&number(current))?;
    Some(Origin {
        task: if task.is_target {
            number(current)
        } else {
            fresh_number()
        },
        unordered: [task.unordered.clone(), task.children.unordered_with(&[])].concat(),
    })
}

fn add_target_task(parent: u64, task: u64, dependences: Vec<Dependence>) {
    let mut tasks = TASKS.lock();
    let children = &mut tasks.entry(parent).or_default().children;
    children.remove(task);
    let unordered = children.add(task, dependences).unordered;
    let task = tasks.entry(task).or_default();
    (task.is_target, task.unordered) = (true, unordered);
}

extern "C" fn on_creation(parent: Data, _frame: Pointer, task: Data, flags: c_int) {
    if let (Some(parent), Some(task)) = (parent, task) {
        // The children of a final task run at once.
        if flags & (IS_TARGET | IS_FINAL) == IS_TARGET {
            add_target_task(numbered(parent), numbered(task), Vec::new());
        } else if flags & RUNS_AT_ONCE == RUNS_AT_ONCE {
            // This is what a `target` with `depend` and no `nowait` becomes.
            let mut tasks = TASKS.lock();
            if let Some(parent) = tasks.get(&number(Some(parent))) {
                let unordered = parent.children.unordered_with(&[]);
                tasks.entry(numbered(task)).or_default().unordered = unordered;
            }
        }
    }
    PARENT.set(number(parent));
}

unsafe extern "C" fn on_dependences(task: Data, list: *const RawDependence, count: c_int) {
    const IN: c_int = 1;
    const SOURCE: c_int = 5;
    const SINK: c_int = 6;
    const ALL_MEMORY: c_int = 34;
    // SAFETY: libomp gives that many.
    let list = (0..count as usize).map(|index| unsafe { &*list.add(index) });
    let dependences = list.filter_map(|&RawDependence { address, kind }| match kind {
        // These are between the iterations of a loop.
        SOURCE | SINK => None,
        IN => Some(Dependence::Reads(address)),
        ALL_MEMORY.. => Some(Dependence::AllMemory),
        _ => Some(Dependence::Writes(address)),
    });
    let dependences: Vec<_> = dependences.collect();
    let (mut tasks, task) = (TASKS.lock(), number(task));
    if tasks.get(&task).is_some_and(|task| task.is_target) {
        drop(tasks);
        add_target_task(PARENT.get(), task, dependences);
    } else if let Some(parent) = tasks.get_mut(&PARENT.get()) {
        parent.children.wait_for(&dependences);
        let unordered = parent.children.unordered_with(&[]);
        (tasks.entry(task)).and_modify(|task| task.unordered = unordered);
    }
}

/// A `taskwait`, a barrier or the end of a `taskgroup`.
extern "C" fn on_wait(_kind: c_int, endpoint: c_int, _region: Data, task: Data) {
    if endpoint == SCOPE_END
        && let Some(task) = TASKS.lock().get_mut(&number(task))
    {
        task.children = Children::default();
    }
}

extern "C" fn on_switch(task: Data, status: c_int) {
    if status == COMPLETE {
        TASKS.lock().remove(&number(task));
    }
}

extern "C" fn on_implicit_task(endpoint: c_int, _region: Data, task: Data) {
    if endpoint == SCOPE_END {
        TASKS.lock().remove(&number(task));
    }
}

type Lookup = extern "C" fn(*const c_char) -> Pointer;

extern "C" fn initialize(lookup: Lookup) -> c_int {
    type Set = extern "C" fn(c_int, *const ()) -> c_int;
    let find = |name: &CStr| lookup(name.as_ptr());
    // SAFETY: every implementation of OMPT has these two, with these types.
    let (set, get_task) = unsafe {
        (
            std::mem::transmute::<Pointer, Set>(find(c"ompt_set_callback")),
            std::mem::transmute::<Pointer, GetTask>(find(c"ompt_get_task_info")),
        )
    };
    GET_TASK.get_or_init(|| get_task);
    // Each leaves out the last parameters, which C's convention allows.
    set(TASK_CREATE, on_creation as _);
    set(DEPENDENCES, on_dependences as _);
    set(SYNC_REGION, on_wait as _);
    set(TASK_SCHEDULE, on_switch as _);
    set(IMPLICIT_TASK, on_implicit_task as _);
    1
}

extern "C" fn finalize() {}

#[repr(C)]
struct Tool {
    initialize: extern "C" fn(Lookup) -> c_int,
    finalize: extern "C" fn(),
    data: AtomicU64,
}

/// libomp also finds this if the driver is preloaded, and must then go on to the user's own tool.
#[unsafe(no_mangle)]
extern "C" fn ompt_start_tool(_version: c_uint, _runtime: *const c_char) -> Option<&'static Tool> {
    static TOOL: Tool = Tool {
        initialize,
        finalize,
        data: AtomicU64::new(0),
    };
    let options = Options::from_environment().ok()?;
    options.follows_tasks.then_some(&TOOL)
}
