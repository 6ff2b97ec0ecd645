//! Puts each local variable where the threads that use it can reach it.
//!
//! | The variable | Goes to |
//! |---|---|
//! | is used by one thread | its stack, and from there to registers |
//! | gets only the results of reductions from the regions of a converted kernel | thread 0's registers |
//! | is small, and only read by the regions of a converted kernel | each thread's registers |
//! | is an initial thread's, has a constant size, and other threads may use it | shared memory |
//! | any other | the runtime's data-sharing stack |
//!
//! That goes for those that clang allocates with `__kmpc_alloc_shared`, and for those that it leaves
//! on the stack although a region uses them.

use std::collections::{HashMap, HashSet};

use device_rtl::abi::facts::{Facts, Place};

use super::Decided;
use super::graph::Graph;
use super::modes::{Mode, basic_facts};
use super::reach::Reach;
use super::room::Room;
use crate::escape::{Uses, broadcasts_objects};
use crate::ir::Opcode::*;
use crate::ir::{Builder, Function, Instruction, Module, Value};
use crate::openmp::{ALLOCATE_SHARED, BROADCAST, FREE_SHARED, KERNEL_END, is_runtime};
use crate::private_locals::SharedLocal;
use crate::relocate::{can_leave_stack, relocate, size};

/// The bytes of a variable that each thread can keep in registers.
const LARGEST_COPY: u64 = 32;

/// Returns the `alloca`s and the calls of `__kmpc_alloc_shared` in a function.
pub fn of(function: Function) -> Vec<Instruction> {
    let is_shared = |it: &Instruction| {
        it.as_call()
            .is_some_and(|it| it.callee_name() == ALLOCATE_SHARED)
    };
    function
        .instructions()
        .into_iter()
        .filter(|it| it.allocation().is_some() || is_shared(it))
        .collect()
}

/// Returns the `alloca`s that the threads of a region may use.
fn wrongly_on_stack(function: Function) -> impl Iterator<Item = Instruction> {
    let locals = function
        .instructions()
        .into_iter()
        .filter(|it| it.allocation().is_some());
    locals.filter(|&local| {
        let uses = Uses::of(local);
        uses.reach_region || uses.are_lost
    })
}

/// Returns a variable that a region uses, and that cannot be moved to where its threads reach it.
pub fn stuck_on_stack(function: Function) -> Option<Instruction> {
    wrongly_on_stack(function)
        .find(|&local| !can_leave_stack(local) && Uses::of(local).reach_region)
}

/// Who runs each function.
#[derive(Default)]
struct Runners {
    /// The kernels, by number, that reach it.
    kernels: HashMap<Function, Vec<usize>>,
    /// The kernels, by number, whose initial thread runs it outside regions.
    initial: HashMap<Function, Vec<usize>>,
    /// The initial thread of a kernel with regions does.
    before_regions: HashSet<Function>,
    /// Several threads of a block may be in it at once.
    concurrent: HashSet<Function>,
    /// A kernel with tasks reaches it.
    beside_tasks: HashSet<Function>,
    /// It is not known which regions are around it.
    anywhere: HashSet<Function>,
}

pub fn place(graph: &Graph, kernels: &[Decided]) {
    let (mut runners, mut room) = (Runners::default(), Room::default());
    for (number, &(kernel, mode)) in kernels.iter().enumerate() {
        let reach = Reach::new(
            graph,
            kernel.function,
            basic_facts((kernel, mode)),
            Some(Place::OUTSIDE),
        );
        room.add_kernel(reach.facts);
        let may_start =
            |it| !graph.node(it).regions.is_empty() || !graph.node(it).unseen_calls.is_empty();
        let has_regions = reach.visits.iter().any(|it| may_start(it.function));
        if reach.facts.contains(Facts::TASKS) {
            runners
                .beside_tasks
                .extend(reach.visits.iter().map(|it| it.function));
        }
        for visit in reach.visits {
            let known = runners.kernels.entry(visit.function).or_default();
            known.extend((known.last() != Some(&number)).then_some(number));
            if mode != Mode::Spmd && visit.is_outside_regions() {
                runners
                    .initial
                    .entry(visit.function)
                    .or_default()
                    .push(number);
            } else {
                runners.concurrent.insert(visit.function);
            }
            if mode != Mode::Spmd && has_regions && visit.place.is_none_or(|it| it.level == 0) {
                runners.before_regions.insert(visit.function);
            }
        }
    }
    // Code of other files may call these, and all that they call.
    let is_exported = |it: &Function| !it.is_internal() && !it.is_kernel() && !is_runtime(*it);
    let is_bare =
        |it: &Function| it.is_kernel() && !kernels.iter().any(|(kernel, _)| kernel.function == *it);
    for root in graph
        .module
        .definitions()
        .into_iter()
        .filter(|it| is_exported(it) || is_bare(it))
    {
        let reach = Reach::new(graph, root, Facts::GENERIC, None);
        runners
            .anywhere
            .extend(reach.visits.iter().map(|it| it.function));
    }

    room.answer(graph.module, |function| {
        let kernels = runners.kernels.get(&function).map(Vec::as_slice);
        kernels.filter(|_| !runners.anywhere.contains(&function))
    });

    let broadcasts = graph.module.calls_of(BROADCAST);
    let has_broadcast = broadcasts.into_iter().any(broadcasts_objects);
    let functions = graph
        .module
        .definitions()
        .into_iter()
        .filter(|&it| !is_runtime(it));
    let functions: Vec<_> = functions
        .map(|it| (it, runners.is_one_at_a_time(graph, it)))
        .collect();
    for (function, is_one_at_a_time) in functions {
        let kernel = kernels
            .iter()
            .find(|(kernel, _)| kernel.function == function);
        // `convert` tries to give each thread a copy of these, or leaves them to thread 0.
        let may_be_copied = |bytes: Option<u64>, uses: &Uses| {
            kernel.is_some_and(|(_, mode)| *mode == Mode::Converted)
                && (bytes.is_some_and(|bytes| bytes <= LARGEST_COPY) && uses.are_reads_in_regions()
                    || uses.are_by_thread_0())
        };
        if runners.before_regions.contains(&function) {
            let must_move =
                |&it: &Instruction| can_leave_stack(it) && !may_be_copied(size(it), &Uses::of(it));
            let moved: Vec<_> = wrongly_on_stack(function).filter(must_move).collect();
            leave_stack(function, &moved, kernel);
        } else if has_broadcast || runners.beside_tasks.contains(&function) {
            // A task that the runtime finds no stack address in may run on any thread.
            let must_move = |&it: &Instruction| can_leave_stack(it) && Uses::of(it).are_published;
            let moved: Vec<_> = function
                .instructions()
                .into_iter()
                .filter(must_move)
                .collect();
            leave_stack(function, &moved, kernel);
        }
        let may_share =
            runners.before_regions.contains(&function) || runners.anywhere.contains(&function);
        let locals: Vec<_> = function
            .calls()
            .into_iter()
            .filter_map(SharedLocal::of)
            .collect();
        for local in locals {
            let uses = Uses::of(*local.call);
            let owners = runners.initial.get(&function).filter(|_| is_one_at_a_time);
            if !local.can_move(&uses) {
                continue;
            } else if uses.suit_a_stack() && !(uses.reach_region && may_share)
                || may_be_copied(Some(local.bytes), &uses)
            {
                local.move_to_stack();
            } else if owners.is_some_and(|all| room.take(all, local.bytes)) {
                let name = crate::shared_names::stem(local.call);
                local.move_to(shared_variable(
                    graph.module,
                    &name,
                    local.bytes,
                    local.alignment(),
                ));
            } else {
                local.call.remark(
                    true,
                    "other threads may use this variable, so it is allocated as the kernel runs",
                );
                local.pad_to_alignment();
            }
        }
    }
}

impl Runners {
    /// Returns true if a block never has two calls of `function` under way.
    fn is_one_at_a_time(&self, graph: &Graph, function: Function) -> bool {
        self.initial.contains_key(&function)
            && !self.concurrent.contains(&function)
            && !self.anywhere.contains(&function)
            && !graph.is_recursive(function)
    }
}

/// Adds a variable in shared memory, and returns its generic address.
pub fn shared_variable(module: Module, name: &str, bytes: u64, alignment: u32) -> Value {
    const SHARED: u32 = 3;
    let variable = module.add_variable(module.int(8).array(bytes), SHARED);
    variable.rename(&format!("{name}_shared"));
    variable.make_internal();
    variable.set_initializer(variable.content().undefined());
    // As a constant, which it would become if nothing wrote it, it would make AMD's back end trap.
    variable.set_externally_initialized();
    variable.set_alignment(alignment);
    variable.cast_to(module.pointer())
}

/// Allocates `locals` with `__kmpc_alloc_shared` for as long as their function runs.
fn leave_stack(function: Function, locals: &[Instruction], kernel: Option<&Decided>) {
    if locals.is_empty() {
        return;
    }
    let module = function.module();
    let (first, ends): (_, Vec<_>) = match kernel {
        Some((kernel, _)) => {
            let ends = function
                .calls()
                .into_iter()
                .filter(|it| it.callee_name() == KERNEL_END);
            (kernel.start_first(), ends.map(|it| *it).collect())
        }
        None => {
            let ends = function
                .instructions()
                .into_iter()
                .filter(|it| it.opcode() == LLVMRet);
            (function.first_instruction(), ends.collect())
        }
    };
    let code = Builder::before(first);
    let allocate = |&local: &Instruction| {
        let bytes = module
            .int(64)
            .constant(size(local).unwrap_or_default() as i64);
        let block = code.call_named(ALLOCATE_SHARED, module.pointer(), &[bytes]);
        block
            .as_call()
            .inspect(|it| it.set_result_alignment(local.alignment()));
        [block, bytes]
    };
    let blocks: Vec<_> = locals.iter().map(allocate).collect();
    for end in ends {
        for block in blocks.iter().rev() {
            Builder::before(end).call_named(FREE_SHARED, module.void(), block);
        }
    }
    for (&local, [address, _]) in locals.iter().zip(blocks) {
        address.rename(&local.name());
        relocate(local, address);
    }
}
