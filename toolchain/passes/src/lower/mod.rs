//! Lowers each kernel, once the runtime is in its module: at the device link, or in each file
//! without LTO.
//!
//! 1. `modes` decides who runs the code outside regions.
//! 2. `locals` puts each variable where the threads that use it can reach it.
//! 3. `convert` has all threads of a converted kernel go from region to region together.
//! 4. `specialize` gives the runtime each kernel's facts as constants.

mod convert;
mod graph;
mod locals;
mod modes;
mod reach;
pub mod room;
mod specialize;

use graph::Graph;
use modes::Mode;

use crate::collapse::NARROW_INIT;
use crate::ir::{Function, Module};
use crate::openmp::{ALLOCATE_SHARED, FREE_SHARED, Kernel};
use crate::{hardware, library, reductions};

const START_BARE: &str = "__lanework_start_bare";
const SYNC_BLOCK: &str = "__lanework_sync_block";
const THREAD: &str = "__kmpc_get_hardware_thread_id_in_block";

/// The runtime's functions of which a pass may add the first call. Those of this pass are also in
/// `device-rtl/kept.ll`.
pub fn called(module: Module) -> impl Iterator<Item = Function> {
    let names = [
        CALLED,
        hardware::CALLED,
        library::CALLED,
        reductions::CALLED,
    ]
    .concat();
    names
        .into_iter()
        .filter_map(move |name| module.function(name))
}

const CALLED: &[&str] = &[
    ALLOCATE_SHARED,
    FREE_SHARED,
    NARROW_INIT,
    START_BARE,
    SYNC_BLOCK,
    THREAD,
];

#[derive(Clone, Copy)]
pub struct Stage {
    /// The module is the whole program, so no definition in it will be replaced.
    is_program: bool,
    /// The code is for a debugger, and changes no more than it must.
    is_debug: bool,
}

impl Stage {
    /// Reads `file` or `program`, perhaps with `;debug` after it.
    pub fn named(name: &str) -> Option<Self> {
        let extent = name.strip_suffix(";debug");
        let is_program = match extent.unwrap_or(name) {
            "file" => false,
            "program" => true,
            _ => return None,
        };
        Some(Self {
            is_program,
            is_debug: extent.is_some(),
        })
    }
}

pub fn kernels(module: Module, stage: Stage) -> anyhow::Result<()> {
    let has_runtime = module
        .function(SYNC_BLOCK)
        .is_some_and(|it| it.is_defined());
    if !has_runtime || !module.mark(c"lanework.lowered") {
        return Ok(());
    }
    let kernels = modes::decide(module, stage)?;
    let graph = Graph::new(module, stage);
    allow_recursion(&graph);
    locals::place(&graph, &kernels);
    for &(kernel, mode) in &kernels {
        if mode == Mode::Converted {
            convert::kernel(kernel);
        }
    }
    specialize::all(&Graph::new(module, stage), &kernels);
    for function in called(module) {
        module.unpin(*function);
        if !stage.is_program {
            function.make_internal();
        }
    }
    Ok(())
}

/// clang marks the body of every region `norecurse`, also one that calls the function around it.
/// AMD's back end then gives it no stack for that, and lets it spoil its caller's registers.
fn allow_recursion(graph: &Graph) {
    let in_regions = graph.leading_to(
        |node| !node.regions.is_empty() || !node.indirect_calls.is_empty(),
        |_| true,
    );
    for function in in_regions {
        if function.attributes().has("norecurse") && graph.is_recursive(function) {
            function.attributes().remove("norecurse");
        }
    }
}

/// A kernel that sets up the runtime, and its mode.
type Decided = (Kernel, Mode);
