//! A kernel, what it needs of a team, and its launches.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use lanework_machine::{
    Command, Frame, Kernel, Launch, Layout, Machine, Multiprocessor, Report, Resources, Stream,
    Variable, Warp, WarpPlace,
};

use crate::code::{Function, Signature, WARP_SIZE};
use crate::cubin::Attribute;
use crate::warp::{CALL_BYTES, PtxWarp};
use crate::{Heap, Program, flow};

/// The unused bytes around each shared variable, in which an overrun is caught.
const SHARED_GAP: u64 = 256;

/// The shape and resources of one launch.
pub struct Configuration {
    pub grid: [u32; 3],
    pub team_shape: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub stack_bytes: u32,
    pub heap: Arc<Heap>,
}

/// A kernel of a loaded program.
pub struct Entry {
    program: Arc<Program>,
    function: usize,
    /// The offset of each of the program's shared variables that the kernel can reach.
    shared_offsets: Arc<[u64]>,
    static_shared: Vec<Variable>,
    dynamic_shared: Variable,
    /// The stack for its deepest chain of calls, leaving out recursion and indirect calls.
    /// The real driver provides this much whatever the limit.
    static_stack: u64,
    /// As `ptxas` and the linker counted them. PTX with no cubin around it has none.
    resources: Resources,
    calls_indirectly: bool,
    /// What [`Self::among`] returned last, with the numbers of the programs.
    joined: Mutex<Option<(Vec<u16>, Arc<Self>)>>,
}

impl Entry {
    pub(crate) fn new(program: Arc<Program>, function: usize) -> Self {
        let reached = reachable(&program, function);
        let reached = || reached.iter().map(|&f| &program.functions[f]);
        let used = reached().flat_map(|f| &f.shared_variables);
        let mut offsets = vec![0; program.shared.len()];
        let (mut static_shared, mut dynamic) = (Vec::new(), Vec::new());
        let mut end = 0;
        for &index in used.collect::<BTreeSet<_>>() {
            let variable = &program.shared[index];
            let Some(size) = variable.size else {
                dynamic.push(index);
                continue;
            };
            // Giving no more than the declared alignment exposes code that counts on more.
            offsets[index] =
                (end + SHARED_GAP).next_multiple_of(2 * variable.align) + variable.align;
            end = offsets[index] + size;
            static_shared.push(Variable {
                name: source_name(&variable.name).into(),
                offset: offsets[index],
                size,
            });
        }
        let align = dynamic
            .iter()
            .map(|&index| program.shared[index].align)
            .fold(16, u64::max);
        let offset = (end + SHARED_GAP).next_multiple_of(align);
        dynamic.iter().for_each(|&index| offsets[index] = offset);
        let name = dynamic.first().map_or("dynamic shared memory", |&index| {
            &program.shared[index].name
        });
        let attribute =
            |which| (program.cubin()).attribute(&program.functions[function].name, which);
        // All ones stand for a stack that is not known.
        let stack_bytes = attribute(Attribute::StackBytes).filter(|&bytes| bytes != u32::MAX);
        Self {
            function,
            resources: Resources {
                registers: attribute(Attribute::Registers).unwrap_or(0),
                shared_bytes: static_shared.iter().map(|it| it.size).sum::<u64>() as u32,
                stack_bytes: stack_bytes.unwrap_or(0),
            },
            calls_indirectly: reached().any(|f| f.calls_indirectly),
            joined: Mutex::default(),
            shared_offsets: offsets.into(),
            static_shared,
            dynamic_shared: Variable {
                name: name.into(),
                offset,
                size: 0,
            },
            static_stack: static_stack(&program, function),
            program,
        }
    }

    /// Returns the kernel, able to call through a pointer into any of the `loaded` programs.
    pub fn among(self: &Arc<Self>, loaded: &[Arc<Program>]) -> Result<Arc<Self>> {
        let numbers: Vec<_> = loaded.iter().map(|program| program.number()).collect();
        if !self.calls_indirectly || numbers == [self.program.number()] {
            return Ok(self.clone());
        }
        let mut joined = self.joined.lock().expect("no holder panics");
        if let Some((_, entry)) = joined.as_ref().filter(|(known, _)| *known == numbers) {
            return Ok(entry.clone());
        }
        let entry = Arc::new(Self::new(self.program.joined_with(loaded)?, self.function));
        *joined = Some((numbers, entry.clone()));
        Ok(entry)
    }

    fn signature(&self) -> &Signature {
        self.program.functions[self.function]
            .kernel
            .as_ref()
            .expect("an entry is a kernel")
    }

    /// Where each argument lies in a launch's buffer.
    pub fn arguments(&self) -> &[Range<usize>] {
        &self.signature().arguments
    }

    pub fn registers(&self) -> u32 {
        self.resources.registers
    }

    /// The most that its PTX and its registers allow in a team.
    pub fn max_threads(&self) -> u32 {
        // Every GPU from sm_70 on has as many registers.
        let with_registers = Multiprocessor::nvidia(70).threads_with(self.registers());
        self.signature().max_threads.min(with_registers)
    }

    pub fn static_shared_bytes(&self) -> u64 {
        self.static_shared
            .iter()
            .map(|variable| variable.size)
            .sum()
    }

    pub fn static_stack_bytes(&self) -> u64 {
        self.static_stack
    }

    /// Queues a launch on `stream`.
    pub fn launch(
        &self,
        machine: &mut Machine,
        stream: Stream,
        configuration: Configuration,
        arguments: &[u8],
    ) -> Result<()> {
        let Configuration {
            grid,
            team_shape,
            dynamic_shared_bytes,
            stack_bytes,
            heap,
        } = configuration;
        let name = &self.program.functions[self.function].name;
        let (given, needed) = (
            arguments.len(),
            self.arguments().last().map_or(0, |last| last.end),
        );
        ensure!(
            given >= needed,
            "kernel {name} takes {needed} bytes of arguments, and got {given}"
        );
        let (threads, most) = (
            team_shape.into_iter().fold(1, u32::saturating_mul),
            self.max_threads(),
        );
        ensure!(
            threads <= most,
            "kernel {name} allows {most} threads in a team, not {threads}"
        );

        let mut arguments_address = 0;
        if self.signature().addresses_arguments {
            let memory = machine.memory();
            let address = memory.allocate("the kernel's arguments", Layout::of_size(given as u64));
            arguments_address = address.context("device memory is full")?;
            memory
                .write(arguments_address, arguments)
                .map_err(Report::from)?;
            memory.protect(arguments_address);
        }
        let dynamic = Variable {
            size: dynamic_shared_bytes.into(),
            ..self.dynamic_shared.clone()
        };
        let size = dynamic.offset + dynamic.size;
        let variables = self
            .static_shared
            .iter()
            .cloned()
            .chain((dynamic.size > 0).then_some(dynamic));
        let shared = Layout {
            size,
            variables: variables.collect(),
            complete: true,
        };
        let bound = Bound {
            program: self.program.clone(),
            function: self.function,
            arguments: arguments.into(),
            arguments_address,
            shared_offsets: self.shared_offsets.clone(),
            dynamic_shared_bytes,
            resources: Resources {
                shared_bytes: (self.resources.shared_bytes).saturating_add(dynamic_shared_bytes),
                ..self.resources
            },
            heap,
        };
        let stack_bytes =
            stack_bytes.max(self.static_stack.min(Self::MAX_STACK_BYTES.into()) as u32);
        let kernel = Arc::new(Handle(Arc::new(bound)));
        machine.submit(
            stream,
            Command::Launch(Launch {
                kernel,
                grid,
                team_shape,
                shared,
                stack_bytes,
            }),
        );
        if arguments_address != 0 {
            machine.submit(
                stream,
                Command::Work(Box::new(move |memory| {
                    memory.free(arguments_address).map(drop)
                })),
            );
        }
        Ok(())
    }

    /// The most stack that CUDA gives a thread.
    pub const MAX_STACK_BYTES: u32 = 512 << 10;
}

/// PTX has `_$_` for the dot after which LLVM tells namesakes apart.
fn source_name(symbol: &str) -> &str {
    symbol.split("_$_").next().unwrap_or(symbol)
}

fn reachable(program: &Program, kernel: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending = vec![kernel];
    while let Some(index) = pending.pop() {
        if found.insert(index) {
            pending.extend(&program.functions[index].callees);
            if program.functions[index].calls_indirectly {
                pending.extend(&program.addressed);
            }
        }
    }
    found
}

fn static_stack(program: &Program, kernel: usize) -> u64 {
    let callees: Vec<_> = program
        .functions
        .iter()
        .map(|function| function.callees.clone())
        .collect();
    let mut needs = vec![0; callees.len()];
    let nodes = Vec::from_iter(reachable(program, kernel));
    for &index in flow::components(&nodes, &callees).iter().flatten().rev() {
        let Function {
            local_bytes,
            local_align,
            ..
        } = program.functions[index];
        let deepest = callees[index]
            .iter()
            .map(|&callee| needs[callee])
            .max()
            .unwrap_or(0);
        needs[index] = CALL_BYTES + local_align + local_bytes + deepest;
    }
    needs[kernel]
}

/// A kernel with all that one launch gives it.
pub(crate) struct Bound {
    pub program: Arc<Program>,
    pub function: usize,
    pub arguments: Vec<u8>,
    pub arguments_address: u64,
    pub shared_offsets: Arc<[u64]>,
    pub dynamic_shared_bytes: u32,
    resources: Resources,
    pub heap: Arc<Heap>,
}

struct Handle(Arc<Bound>);

impl Kernel for Handle {
    fn name(&self) -> &str {
        &self.0.program.functions[self.0.function].name
    }

    fn warp_size(&self) -> usize {
        WARP_SIZE
    }

    fn entry(&self) -> u32 {
        self.0.program.functions[self.0.function].entry
    }

    fn functions(&self) -> Vec<(&str, u32)> {
        self.0.program.functions()
    }

    fn global(&self, name: &str) -> Option<u64> {
        self.0.program.global(name).map(|(address, _)| address)
    }

    fn start_warp(&self, place: &WarpPlace) -> Box<dyn Warp> {
        Box::new(PtxWarp::new(self.0.clone(), place.lanes))
    }

    fn locate(&self, pc: u32) -> Vec<Frame> {
        vec![self.0.program.locate(pc)]
    }

    fn source_lines(&self, pcs: &[u32]) -> Vec<Vec<(String, u32)>> {
        let lines = self.0.program.source_lines(pcs).into_iter();
        lines.map(Vec::from_iter).collect()
    }

    fn resources(&self) -> Resources {
        self.0.resources
    }
}
