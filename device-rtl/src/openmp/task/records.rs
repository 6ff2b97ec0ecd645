//! The scheduler's structures. They point at each other, so they are declared together, and the
//! modules above this one operate on them.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use bitflags::bitflags;

use super::cells::{Atomic, Link};
use super::pool::{self, Arena, Granule, Pooled};
use crate::abi::task::{Access, Descriptor, ReductionItem};
use crate::arch::{Gpu, Hardware};
use crate::openmp::state::controls::Settings;
use crate::openmp::state::{self};

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u32 {
        const EXPLICIT = 1;
        const FINAL = 1 << 1;
        const DESTRUCTORS = 1 << 2;
        /// It was made in an active team, whose barriers wait for it and may run it.
        const IN_TEAM = 1 << 3;
        const RUNNING = 1 << 4;
        /// It is untied, and has another part to run.
        const AGAIN = 1 << 5;
        const DETACHED = 1 << 6;
        const HAS_DETACHED_CHILD = 1 << 7;
        /// It is a graph's node, and has run before.
        const REPLAYED = 1 << 8;
    }
}

/// Stands before the compiler's descriptor. Unless a field says otherwise, the parent's thread has
/// it until the task is submitted, and from then the thread that runs the task.
#[repr(C, align(16))]
pub struct Task {
    pub(super) flags: Cell<Flags>,
    /// The size of all that follows this structure.
    pub(super) bytes: Cell<u32>,
    /// Constant, as is the next. The innermost taskgroup that waits for this task.
    pub(super) group: Link<Group>,
    pub(super) parent: Link<Task>,
    /// The group that the task's next child will be in.
    pub(super) open_group: Link<Group>,
    pub(super) settings: Cell<Settings>,
    /// Its children that are ready to run.
    pub(super) ready: Queue,
    /// Locked. The next task in its queue.
    pub(super) next: Link<Task>,
    /// The dependences among its children.
    pub(super) table: Link<Table>,
    /// The siblings that depend on it. Only the parent's thread changes this list.
    pub(super) successors: Link<List>,
    /// The address of as much of that list as the task will release, or `depend::CLOSED`.
    pub(super) published: Atomic<usize>,
    /// Its predecessors that are not complete, and 1 until the parent lets go of it.
    pub(super) blockers: Atomic<u32>,
    /// Its children that are not complete, and 1 until it is complete itself.
    pub(super) pending: Atomic<u32>,
    /// 1 until nothing is pending, and 1 while the parent's table names it.
    pub(super) holds: Atomic<u32>,
    /// With `detach`, how many of the body's end and the event are still to come.
    pub(super) endings: Atomic<u32>,
    /// Constant. 0, or 1 more than the number of the one thread that may run it.
    pub(super) thread: Cell<u32>,
    /// Constant. The block, with `detach`.
    pub(super) block: Cell<u32>,
    /// Constant. Its place in a graph.
    pub(super) node: Link<Node>,
    /// The graph of which this is the root: the task that stands as the nodes' parent.
    pub(super) graph: Link<Graph>,
    #[cfg(feature = "checked")]
    pub(super) record: crate::debug::task::Record,
}

/// Tasks that are ready to run, in order of priority, and then of arrival.
pub struct Queue {
    pub(super) first: Link<Task>,
    pub(super) last: Link<Task>,
    /// Its neighbours in the team's list, which is a ring, if it is there.
    pub(super) earlier: Link<Queue>,
    pub(super) later: Link<Queue>,
    /// Where its tasks go since the parent has ended.
    pub(super) heir: Link<Queue>,
    pub(super) is_filled: Atomic<u32>,
    /// Not 0 if it is never listed.
    pub(super) is_private: Cell<u32>,
}

/// A taskgroup.
pub struct Group {
    /// The tasks in it whose parents have ended.
    pub(super) ready: Queue,
    /// The tasks that are not complete, but for those in groups within it.
    pub(super) pending: Atomic<u32>,
    pub(super) is_cancelled: Atomic<u32>,
    /// Constant while it has tasks, as is the next.
    pub(super) outer: Link<Group>,
    pub(super) reductions: Link<Reduction>,
}

/// One variable of a task reduction. A link for each thread of the block follows, which only that
/// thread sets.
#[repr(C, align(16))]
pub struct Reduction {
    pub(super) next: Link<Reduction>,
    pub(super) item: Cell<Option<ReductionItem>>,
}

/// A list of tasks, in the arena of a table.
#[repr(C, align(16))]
pub struct List {
    pub(super) task: Link<Task>,
    pub(super) next: Link<List>,
}

/// What the children have done with one address.
#[repr(C, align(16))]
pub struct Entry {
    pub(super) next: Link<Entry>,
    pub(super) address: Cell<usize>,
    /// The newest tasks, which all have this access and do not depend on each other.
    pub(super) latest: Link<List>,
    pub(super) access: Cell<Access>,
    /// Those that they depend on.
    pub(super) before: Link<List>,
    /// The lists count only in this one of the table's epochs.
    pub(super) epoch: Cell<u32>,
    pub(super) is_ever_written: Cell<bool>,
}

/// The dependences among the children of one task. Only that task's thread uses it.
pub struct Table {
    pub(super) arena: Arena,
    pub(super) buckets: Cell<Option<&'static [Link<Entry>]>>,
    pub(super) entries: Cell<usize>,
    /// Every task with a dependence, the newest first.
    pub(super) members: Link<List>,
    /// How many of them the next task with `omp_all_memory` must follow.
    pub(super) recent: Cell<usize>,
    /// The last such task in this epoch.
    pub(super) writer_of_all: Link<Task>,
    pub(super) is_all_ever_written: Cell<bool>,
    pub(super) epoch: Cell<u32>,
}

/// A recorded task. A copy of its memory, as it was before it first ran, follows.
#[repr(C, align(16))]
pub struct Node {
    pub(super) task: Link<Task>,
    pub(super) next: Link<Node>,
    /// The next node with no predecessor.
    pub(super) next_root: Link<Node>,
    pub(super) settings: Cell<Settings>,
    pub(super) number: Cell<u32>,
    pub(super) predecessors: Cell<u32>,
    /// In the first node of a stage, how many the stage has. Otherwise 0.
    pub(super) stage_size: Cell<u32>,
}

/// A task graph. All but the first three fields belong to the thread that is in the region.
#[repr(C, align(16))]
pub struct Graph {
    /// Locked, as are the next two.
    pub(super) next: Link<Graph>,
    pub(super) id: Cell<i32>,
    pub(super) is_busy: Cell<u32>,
    pub(super) root: Task,
    pub(super) group: Group,
    /// The task that met the region.
    pub(super) outer: Link<Task>,
    pub(super) first: Link<Node>,
    pub(super) last: Link<Node>,
    pub(super) last_root: Link<Node>,
    /// The first node of the stage that is being recorded.
    pub(super) stage: Link<Node>,
    /// 0, or 1 more than the thread into whose stack some node points.
    pub(super) thread: Cell<u32>,
}

macro_rules! pooled {
    ($($type:ty),*) => {$(
        // SAFETY: its fields are integers, flags and options that are `None` when zero. The
        // scheduler gets it only from the pool.
        unsafe impl Pooled for $type {}
    )*};
}

pooled!(Task, Group, Reduction, List, Entry, Table, Node, Graph);

impl Task {
    /// # Safety
    /// `life::create` returned the descriptor's task.
    pub unsafe fn of(descriptor: *mut Descriptor) -> &'static Self {
        // SAFETY: the caller's promise.
        unsafe { &*descriptor.cast::<Self>().sub(1) }
    }

    /// Returns the caller's task, unless that is an implicit one which has no children.
    #[inline(always)]
    pub fn current() -> Option<&'static Self> {
        // SAFETY: only its thread touches the entry, which `make_current` fills.
        let current = || unsafe { state::task::current().get().cast::<Self>().as_ref() };
        state::task::may_exist().then(current).flatten()
    }

    pub fn descriptor(&self) -> *mut Descriptor {
        ptr::with_exposed_provenance_mut(
            ptr::from_ref(self).expose_provenance() + size_of::<Self>(),
        )
    }

    /// Returns the descriptor, the private variables and the addresses of the shared ones.
    pub(super) fn memory(&self) -> *mut [Granule] {
        let granules = self.bytes.get() as usize / size_of::<Granule>();
        ptr::slice_from_raw_parts_mut(self.descriptor().cast(), granules)
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.get().intersects(flags)
    }

    pub(super) fn set(&self, flags: Flags, is_on: bool) {
        let mut all = self.flags.get();
        all.set(flags, is_on);
        self.flags.set(all);
    }

    pub(super) fn priority(&self) -> i32 {
        // SAFETY: it is constant, and 0 without the clause.
        unsafe { (*self.descriptor()).priority }
    }

    /// Returns true if a variable of the task is, or may point to, one on the caller's stack.
    pub(super) fn needs_stack(&self) -> bool {
        let words = self.descriptor().cast::<*const c_void>();
        let variables = size_of::<Descriptor>() / 8..self.bytes.get() as usize / 8;
        // SAFETY: the words are the task's, and what the compiler has not written is zero.
        let is_on_stack = |word| Hardware::is_on_stack(unsafe { *words.add(word) });
        variables.fold(false, |found, word| found | is_on_stack(word))
    }

    /// Gives up one of its `holds`, and frees it with the last.
    ///
    /// # Safety
    /// The caller has that hold, and does not use the task again.
    pub(super) unsafe fn let_go(&self) {
        if self.holds.count_down() {
            pool::count_tasks(-1);
            // SAFETY: whoever could still use it would have a hold.
            unsafe { self.free() };
        }
    }

    /// # Safety
    /// It is not a graph's root, and nothing uses it again.
    pub(super) unsafe fn free(&self) {
        // SAFETY: the caller's promise. `bytes` has the size that it was made with.
        unsafe { pool::unmake(self, self.bytes.get() as usize) };
    }
}

impl Group {
    /// Returns a group inside the one that `task` has open, if any.
    pub(super) fn new(task: &Task) -> &'static Self {
        let group = pool::make::<Self>(task, 0);
        group.outer.set(task.open_group.get());
        group
    }

    /// # Safety
    /// `new` returned it, and nothing uses it again.
    pub(super) unsafe fn free(&self) {
        // SAFETY: the caller's promise.
        unsafe { pool::unmake(self, 0) };
    }
}

/// Returns false if no task can be made here, so that there is none to wait for.
#[inline(always)]
pub fn may_make_tasks() -> bool {
    state::task::may_exist()
}

/// Makes `task` the caller's, and returns the one that was.
pub(super) fn make_current(task: Option<&'static Task>) -> Option<&'static Task> {
    // SAFETY: only its thread touches the entry, which holds a task or null.
    unsafe {
        state::task::current()
            .0
            .cast::<Option<&Task>>()
            .replace(task)
    }
}
