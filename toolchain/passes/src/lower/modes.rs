//! Decides who runs each kernel's code outside its regions.
//!
//! A generic kernel is *converted* if every region that its main thread can start can be brought
//! into the kernel's own function. An SPMD kernel is converted if its threads must share a local of
//! which clang gives each a copy.

use std::collections::HashSet;

use device_rtl::abi::facts::{Facts, Place};
use device_rtl::abi::{ExecMode, MAX_THREADS, RegionFlags};

use super::graph::{Graph, Node, Way, is_seen};
use super::reach::Reach;
use super::{Decided, Stage, locals};
use crate::escape::Uses;
use crate::ir::{Call, Function, Instruction, Module};
use crate::openmp::{Kernel, Region, Setting, is_runtime, refusal};

/// Once this many calls have been inlined into a kernel, it stays generic.
const MOST_INLINED: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Generic,
    Spmd,
    Converted,
}

/// Returns the facts that follow from a kernel's environment and mode.
pub fn basic_facts((kernel, mode): Decided) -> Facts {
    let most_threads = match kernel.get(Setting::MostThreads) {
        bound @ 1.. => bound as u32,
        _ => MAX_THREADS as u32,
    };
    let facts = |mode| {
        Facts::configured(
            mode,
            most_threads,
            kernel.get(Setting::ReductionRecords) != 0,
        )
    };
    match mode {
        Mode::Generic => facts(ExecMode::GENERIC),
        Mode::Spmd => facts(ExecMode::SPMD),
        Mode::Converted => facts(ExecMode::SPMD) | Facts::CONVERTED,
    }
}

/// What keeps a kernel from being converted, and where.
struct Obstacle(Instruction, &'static str);

pub fn decide(module: Module, stage: Stage) -> anyhow::Result<Vec<Decided>> {
    let graph = Graph::new(module, stage);
    let survey = Survey::new(&graph);
    // The graph is out of date once a kernel changes, so all are judged first.
    let judge = |kernel: Kernel| match kernel.mode().contains(ExecMode::SPMD) {
        true => (kernel, Mode::Spmd, Ok(survey.needs_one_copy(kernel))),
        false if stage.is_debug => (kernel, Mode::Generic, Ok(false)),
        false => (kernel, Mode::Generic, survey.check(kernel).map(|()| true)),
    };
    let judged: Vec<_> = Kernel::all(module).into_iter().map(judge).collect();
    let settle = |(kernel, mode, verdict): (Kernel, Mode, Result<bool, Obstacle>)| {
        let converts = verdict.and_then(|wanted| Ok(wanted && survey.prepare(kernel, mode)?));
        let name = kernel.function.name();
        if let Err(Obstacle(place, reason)) = converts {
            let is_written = |local| Uses::of(local).are_written_in_region;
            if mode == Mode::Spmd && locals::of(kernel.function).into_iter().any(is_written) {
                return Err(refusal(
                    *kernel.start,
                    "the threads of this construct share a variable of their team that cannot leave the stack",
                    "Give it a constant size, or map it",
                ));
            }
            place.remark(
                true,
                &format!("{name} keeps its slower form, because {reason}"),
            );
        }
        let mode = if let Ok(true) = converts {
            Mode::Converted
        } else {
            mode
        };
        let form = match mode {
            Mode::Generic => {
                "is generic: a main thread hands each region to workers that wait in a loop"
            }
            Mode::Spmd => "is SPMD: all threads run it from start to end",
            Mode::Converted => {
                "is converted: thread 0 runs the code between regions, and the others follow it"
            }
        };
        kernel.start.remark(false, &format!("{name} {form}"));
        Ok((kernel, mode))
    };
    judged.into_iter().map(settle).collect()
}

struct Survey<'a> {
    graph: &'a Graph,
    /// The functions that start a region, directly or by a call.
    with_regions: HashSet<Function>,
}

impl<'a> Survey<'a> {
    fn new(graph: &'a Graph) -> Self {
        let has_region = |node: &Node| !node.regions.is_empty();
        let with_regions = graph.leading_to(has_region, |edge| matches!(edge.way, Way::Call));
        Self {
            graph,
            with_regions,
        }
    }

    fn reach(&self, kernel: Decided) -> Reach {
        Reach::new(
            self.graph,
            kernel.0.function,
            basic_facts(kernel),
            Some(Place::OUTSIDE),
        )
    }

    fn needs_one_copy(&self, kernel: Kernel) -> bool {
        let visits = self.reach((kernel, Mode::Spmd)).visits.into_iter();
        let sequential = visits.filter(|it| it.is_outside_regions() && !is_runtime(it.function));
        let mut locals = sequential.flat_map(|it| locals::of(it.function));
        kernel.function.attributes().get(Kernel::SETTLED).is_none()
            && locals.any(|local| Uses::of(local).need_one_copy())
    }

    /// Finds what keeps the regions of a generic kernel from being brought into its function.
    fn check(&self, kernel: Kernel) -> Result<(), Obstacle> {
        let reach = self.reach((kernel, Mode::Generic));
        for visit in reach
            .visits
            .iter()
            .filter(|it| it.is_outside_regions() && !is_runtime(it.function))
        {
            let node = self.graph.node(visit.function);
            let refuse =
                |call: Option<&Call>, reason| call.map_or(Ok(()), |it| Err(Obstacle(**it, reason)));
            refuse(
                node.unseen_calls.first(),
                "this calls a function of another file, without LTO",
            )?;
            refuse(
                node.opaque_assembly.first(),
                "this assembly may do anything",
            )?;
            let hides_region = |call: &&Call| {
                self.graph
                    .targets(**call)
                    .any(|it| self.may_hide_region(it))
            };
            refuse(
                node.indirect_calls.iter().find(hides_region),
                "this call through a pointer may start a region",
            )?;
            for edge in node.edges.iter().filter(|it| matches!(it.way, Way::Call)) {
                if self.graph.node(edge.target).facts.contains(Facts::TASKS) {
                    return Err(Obstacle(edge.at, "this task is outside all regions"));
                }
                if !self.with_regions.contains(&edge.target) {
                    continue;
                }
                if edge.at.as_call().and_then(Call::callee) != Some(edge.target) {
                    return Err(Obstacle(
                        edge.at,
                        "the runtime calls this body, which starts a region",
                    ));
                }
                if self.graph.is_recursive(edge.target) {
                    return Err(Obstacle(edge.at, "this recursive function starts a region"));
                }
            }
        }
        Ok(())
    }

    fn may_hide_region(&self, function: Function) -> bool {
        let reach = Reach::new(self.graph, function, Facts::GENERIC, None);
        reach.facts.contains(Facts::NESTS)
    }

    /// Brings a kernel's regions into its function, and gives them to the whole block.
    fn prepare(&self, kernel: Kernel, mode: Mode) -> Result<bool, Obstacle> {
        let is_due = |call: &Call| {
            call.callee()
                .is_some_and(|it| self.with_regions.contains(&it) && is_seen(it, self.graph.stage))
        };
        let mut inlined = 0;
        while let calls @ [_, ..] = &kernel
            .function
            .calls()
            .into_iter()
            .filter(is_due)
            .collect::<Vec<_>>()[..]
        {
            for &call in calls {
                inlined += 1;
                if inlined > MOST_INLINED || !call.inline() {
                    return Err(Obstacle(
                        *call,
                        "this function starts a region, and cannot be inlined",
                    ));
                }
            }
        }
        let regions = Region::started_by(kernel.function);
        if let Some(local) = locals::stuck_on_stack(kernel.function).filter(|_| !regions.is_empty())
        {
            return Err(Obstacle(
                local,
                "a region may use this variable, which cannot leave the stack",
            ));
        }
        for region in regions {
            region.add_flags(RegionFlags::BY_BLOCK);
        }
        // The host adds no warp for a main thread then, and still launches a team for each
        // iteration of a `distribute` loop.
        if mode == Mode::Generic {
            kernel.set_mode(ExecMode::GENERIC | ExecMode::SPMD);
        }
        Ok(true)
    }
}
