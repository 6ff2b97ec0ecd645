//! Task graphs: a region's tasks are recorded on its first pass, and replayed on later ones.
//!
//! The recorded tasks are the children of a root that the graph owns, and keep their successors.
//! Wherever the region waits, a stage ends: a replay finishes each before it starts the next.

use core::ffi::CStr;
use core::ptr;

use super::board::{self, graphs};
use super::cells::chain;
use super::implicit::own_task;
use super::lock::{Guard, locked};
use super::records::{Flags, Graph, Node, Table, Task, make_current};
use super::{depend, options, pool, queue};
use crate::abi::rpc::Stream;
use crate::abi::task::Dependence;
use crate::arch::{Gpu, Hardware};
use crate::common::console;
use crate::openmp::state;

fn all(guard: Guard) -> impl Iterator<Item = &'static Graph> {
    chain(graphs(guard).get(), |graph| &graph.next)
}

impl Graph {
    fn nodes(&self) -> impl Iterator<Item = (&'static Node, &'static Task)> + use<> {
        let nodes = chain(self.first.get(), |node| &node.next);
        nodes.filter_map(|node| Some((node, node.task.get()?)))
    }

    fn outer_table(&self) -> Option<&'static Table> {
        self.outer.get()?.table.get()
    }

    /// Checks the task that is to be recorded next.
    pub(super) fn prepare(
        &'static self,
        dependences: &[Dependence],
        needs_stack: bool,
        waits: bool,
    ) {
        if let Some(outer) = self.outer_table()
            && dependences
                .iter()
                .any(|one| outer.clashes(one.address, one.access))
        {
            fail_across();
        }
        if needs_stack {
            self.thread.set(Hardware::thread() + 1);
        }
        if waits {
            self.end_stage();
        }
    }

    #[unsafe(link_section = "lanework.noinline")]
    #[inline(never)]
    pub(super) fn record(&self, task: &'static Task) {
        let number = self.last.get().map_or(0, |last| last.number.get() + 1);
        if number >= options::most_nodes() {
            console::fail(c"a task graph has too many nodes: raise LANEWORK_MAX_GRAPH_NODES");
        }
        if task.has(Flags::DESTRUCTORS) {
            console::fail(c"a task in a task graph has a private variable with a destructor");
        }
        let arena = &Table::of(&self.root).arena;
        let node = arena.make::<Node>(task.memory().len() as u32);
        // SAFETY: the node has room, and no other thread has the task yet.
        unsafe { pool::copy(task.memory(), pool::after(node)) };
        node.task.set(Some(task));
        node.number.set(number);
        node.settings.set(task.settings.get());
        task.node.set(Some(node));
        self.group.pending.add(1);
        // The root's queue decides who may run it.
        task.set(Flags::IN_TEAM, true);
        let last = self.last.replace(Some(node));
        last.map_or(&self.first, |last| &last.next).set(Some(node));
        let stage = self.stage.get().unwrap_or(node);
        self.stage.set(Some(stage));
        stage.stage_size.set(stage.stage_size.get() + 1);
    }

    pub(super) fn set_predecessors(&self, task: &Task, count: u32) {
        let Some(node) = task.node.get() else { return };
        node.predecessors.set(count);
        if count == 0 {
            let last = self.last_root.replace(Some(node));
            last.inspect(|last| last.next_root.set(Some(node)));
        }
    }

    fn replay(&'static self) {
        if let Some((own, outer)) = self.root.table.get().zip(self.outer_table())
            && own.clashes_with(outer)
        {
            fail_across();
        }
        if self.thread.get() != 0 {
            if self.thread.get() != Hardware::thread() + 1 {
                console::fail(c"a task graph that uses one thread's stack is replayed by another");
            }
            self.root.ready.is_private.set(1);
        }
        let mut next = self.first.get();
        while let Some(first) = next {
            self.group.pending.add(first.stage_size.get() as i32);
            locked(|guard| {
                while let Some(root) = next {
                    if root.stage_size.get() != 0 && !ptr::eq(root, first) {
                        break;
                    }
                    root.task.get().inspect(|task| queue::push(guard, task));
                    next = root.next_root.get();
                }
            });
            self.drain();
        }
    }
}

fn fail_across() -> ! {
    console::fail(
        c"a task in a task graph has a dependence on a task outside it: wait for that one first",
    )
}

/// Returns the team's graph `id` for the caller's use, or else the `spare` one, if any, as that.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn claim(id: i32, spare: Option<&'static Graph>) -> Option<&'static Graph> {
    let (mut found, mut count, mut was_busy) = (None, 0, 0);
    locked(|guard| {
        if state::task::scheduler().is_none() {
            return;
        }
        found = all(guard)
            .inspect(|_| count += 1)
            .find(|graph| graph.id.get() == id);
        if let Some(graph) = spare.filter(|_| found.is_none()) {
            graph.id.set(id);
            graph.next.set(graphs(guard).replace(spare));
            (found, count) = (spare, count + 1);
        }
        was_busy = found.map_or(0, |graph| graph.is_busy.replace(1));
    });
    if was_busy != 0 {
        console::fail(c"a task graph is used while it is being recorded or replayed");
    }
    if spare.is_some() && count > options::most_graphs() {
        console::fail(c"a team has too many task graphs: raise LANEWORK_MAX_GRAPHS");
    }
    found
}

fn release(graph: &Graph) {
    locked(|_| graph.is_busy.set(0));
}

/// Enters the region of graph `id`. Returns true if it is to be recorded, or else replays it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn begin(id: i32) -> bool {
    let outer = own_task();
    if outer.graph.get().is_some() {
        console::fail(c"a task graph is inside the region of another");
    }
    let known = claim(id, None);
    let Some(graph) = known.or_else(|| claim(id, Some(pool::make(outer, 0)))) else {
        return true;
    };
    let root = &graph.root;
    graph.outer.set(Some(outer));
    graph.group.outer.set(outer.open_group.get());
    root.flags
        .set(outer.flags.get() & (Flags::EXPLICIT | Flags::FINAL));
    root.graph.set(Some(graph));
    checked!(root.record.note_origin());
    root.open_group.set(Some(&graph.group));
    root.ready.is_private.set(board::is_alone().into());
    make_current(Some(root));
    if known.is_some() {
        graph.replay();
    }
    known.is_none()
}

/// Leaves the caller's region, once its tasks are complete.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn end() {
    let Some(graph) = Task::current().and_then(|root| root.graph.get()) else {
        console::fail(c"a task graph ends that has not begun");
    };
    graph.end_stage();
    make_current(graph.outer.get());
    release(graph);
}

/// Forgets graph `id`, if the team has it.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn reset(id: i32) {
    let Some(graph) = claim(id, None) else { return };
    locked(|guard| {
        let mut links = core::iter::once(graphs(guard)).chain(all(guard).map(|other| &other.next));
        let link = links.find(|link| link.get().is_some_and(|other| ptr::eq(other, graph)));
        link.inspect(|link| link.set(graph.next.get()));
    });
    // SAFETY: the graph is claimed and off the list, and its tasks are complete. The nodes are in
    // the table's arena, so that goes after them.
    unsafe {
        graph.nodes().for_each(|(_, task)| task.free());
        graph.root.table.get().inspect(|table| table.free());
        pool::unmake(graph, 0);
    }
}

#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
fn line(format: &CStr, numbers: [i64; 2]) {
    // SAFETY: each format takes at most two numbers of that size.
    unsafe { console::print(Stream::OUTPUT, format.as_ptr(), numbers.as_ptr().cast()) };
}

/// Prints graph `id` in Graphviz's DOT. Returns false if the team has no such graph.
#[unsafe(link_section = "lanework.noinline")]
#[inline(never)]
pub fn print(id: i32) -> bool {
    let Some(graph) = claim(id, None) else {
        return false;
    };
    line(
        c"digraph \"graph %ld of team %ld\" {\n",
        [id.into(), Hardware::block().into()],
    );
    let mut stages = 0;
    for (node, task) in graph.nodes() {
        let number = node.number.get().into();
        if node.stage_size.get() != 0 {
            if stages > 0 {
                line(c"  }\n", [0; 2]);
            }
            stages += 1;
            line(
                c"  subgraph cluster_%ld { label = \"stage %ld\";\n",
                [stages; 2],
            );
        }
        line(c"    %ld;\n", [number; 2]);
        for later in depend::tasks_of(task.successors.get()).filter_map(|task| task.node.get()) {
            line(c"    %ld -> %ld;\n", [number, later.number.get().into()]);
        }
    }
    line(if stages > 0 { c"  }\n}\n" } else { c"}\n" }, [0; 2]);
    release(graph);
    true
}
