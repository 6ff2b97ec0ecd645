//! The calls that clang and flang make for OpenMP's constructs, as several passes need them.

use std::collections::HashSet;

use anyhow::{Error, anyhow};
use device_rtl::abi::{ExecMode, RegionFlags};

use crate::ir::{Block, Builder, Call, Function, Instruction, Module, Opcode, Value, Variable};

pub const BROADCAST: &str = "__kmpc_copyprivate";
pub const TEAM_REDUCE: &str = "__kmpc_nvptx_parallel_reduce_nowait_v2";
pub const RECORD_REDUCE: &str = "__lanework_reduce_team";
pub const TEAMS_REDUCE: &str = "__kmpc_nvptx_teams_reduce_nowait_v2";
pub const ALLOCATE_SHARED: &str = "__kmpc_alloc_shared";
pub const FREE_SHARED: &str = "__kmpc_free_shared";
pub const KERNEL_END: &str = "__kmpc_target_deinit";
pub const SHARED_VARIABLES: &str = "__kmpc_get_shared_variables";

/// A kernel that sets up the runtime, by its call of `__kmpc_target_init`.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub function: Function,
    pub start: Call,
    environment: Variable,
}

/// The fields of `device_rtl::abi::Configuration` that passes use, by their index.
#[derive(Clone, Copy)]
pub enum Setting {
    Mode = 2,
    MostThreads = 4,
    ReductionBytes = 7,
    ReductionRecords = 8,
}

impl Kernel {
    /// The attribute of a kernel whose mode is known to be right for it.
    pub const SETTLED: &str = "lanework-settled";

    pub fn all(module: Module) -> Vec<Self> {
        let of = |start: Call| {
            Some(Self {
                function: start.function(),
                start,
                environment: start.arguments()[0].without_cast().as_variable()?,
            })
        };
        module
            .calls_of("__kmpc_target_init")
            .into_iter()
            .filter_map(of)
            .collect()
    }

    fn configuration(self) -> (Value, Value) {
        let whole = self.environment.initializer();
        let both = whole.and_then(|whole| Some((whole, whole.field(0)?)));
        both.expect("a kernel's environment is a constant record")
    }

    pub fn get(self, setting: Setting) -> i64 {
        let field = self.configuration().1.field(setting as usize);
        field
            .and_then(Value::as_integer)
            .expect("a setting is an integer")
    }

    pub fn mode(self) -> ExecMode {
        ExecMode::from_bits_retain(self.get(Setting::Mode) as u8)
    }

    pub fn set_mode(self, mode: ExecMode) {
        let (module, bits) = (self.function.module(), mode.bits().into());
        self.set(Setting::Mode, bits);
        if let Some(for_host) = module.variable(&format!("{}_exec_mode", self.function.name())) {
            for_host.set_initializer(module.int(8).constant(bits));
        }
    }

    /// Starts the kernel with its call of the runtime, so that only the threads that are to run its
    /// code do anything else. Returns their first instruction.
    pub fn start_first(self) -> Instruction {
        let Self {
            function, start, ..
        } = self;
        let runs_code = start.ty().constant(-1);
        start.replace_uses_with(runs_code);
        let entry = function.first_instruction().block().instructions();
        let is_fixed = |it: &Instruction| {
            it.allocation()
                .is_some_and(|(_, count)| count.is_constant())
        };
        let (locals, others): (Vec<_>, Vec<_>) = entry.into_iter().partition(is_fixed);
        start.move_before(others[0]);
        locals
            .into_iter()
            .for_each(|local| local.move_before(*start));

        let (first, code) = (start.next(), Builder::before(*start));
        let (main, others) = (
            first.split_block("kernel.code"),
            function.add_block("kernel.done"),
        );
        code.continue_in(start.block());
        code.branch(code.equals(start.into(), runs_code), main, others);
        code.continue_in(others).return_nothing();
        first
    }

    pub fn set(self, setting: Setting, value: i64) {
        let (whole, configuration) = self.configuration();
        let value = configuration.ty().parts()[setting as usize].constant(value);
        let configuration = configuration.with_field(setting as usize, value);
        self.environment
            .set_initializer(whole.with_field(0, configuration));
    }
}

/// A parallel region, by the call that starts it.
#[derive(Clone, Copy)]
pub struct Region(pub Call);

impl Region {
    pub const START: &str = "__kmpc_parallel_60";

    // The places of its arguments.
    pub const CONDITION: usize = 2;
    pub const THREADS: usize = 3;
    pub const BODY: usize = 5;
    pub const WRAPPER: usize = 6;
    pub const LIST: usize = 7;
    const FLAGS: usize = 9;

    pub fn of(call: Call) -> Option<Self> {
        (call.callee_name() == Self::START).then_some(Self(call))
    }

    pub fn all(module: Module) -> Vec<Self> {
        module.calls_of(Self::START).into_iter().map(Self).collect()
    }

    pub fn started_by(function: Function) -> Vec<Self> {
        function.calls().into_iter().filter_map(Self::of).collect()
    }

    pub fn argument(self, place: usize) -> Value {
        self.0.arguments()[place]
    }

    pub fn flags(self) -> RegionFlags {
        RegionFlags::from_bits_retain(self.argument(Self::FLAGS).as_integer().unwrap_or(0) as u32)
    }

    pub fn add_flags(self, flags: RegionFlags) {
        let bits = (self.flags() | flags).bits().into();
        self.0
            .set_operand(Self::FLAGS, self.argument(Self::FLAGS).ty().constant(bits));
    }

    /// Returns true if the region's clauses may ask for fewer threads than `most`.
    pub fn may_narrow(self, most: i64) -> bool {
        let threads = self.argument(Self::THREADS).as_integer();
        self.argument(Self::CONDITION).as_integer() != Some(1)
            || !threads.is_some_and(|threads| threads == -1 || threads >= most)
    }

    pub fn body(self) -> Option<Function> {
        self.argument(Self::BODY).as_function()
    }

    /// Returns the function through which a generic kernel's workers run the body.
    pub fn wrapper(self) -> Option<Function> {
        self.argument(Self::WRAPPER).as_function()
    }
}

/// Returns the body of the loop that `call` runs, if it is one of flang's calls for a loop.
pub fn loop_body(call: Call) -> Option<Function> {
    let name = call.callee_name();
    let is_loop = name.starts_with("__kmpc_") && name.contains("_static_loop_")
        || name.starts_with("__lanework_ordered_loop_");
    is_loop.then(|| call.arguments()[1].as_function())?
}

/// Returns `root`, and every function that it calls or passes to a call, directly or not.
pub fn reach(root: Function) -> HashSet<Function> {
    let (mut found, mut open) = (HashSet::new(), vec![root]);
    while let Some(function) = open.pop() {
        if found.insert(function) {
            let named = function
                .calls()
                .into_iter()
                .flat_map(|call| call.operands());
            open.extend(named.filter_map(Value::as_function));
        }
    }
    found
}

/// Returns the branches, from block to block, that only the thread with a reduction's result takes.
pub fn ways_to_result(function: Function) -> Vec<(Block, Block)> {
    let is_reduction =
        |it: &Call| [TEAM_REDUCE, RECORD_REDUCE].contains(&it.callee_name().as_str());
    let results = function.calls().into_iter().filter(is_reduction);
    let mut ways_in = Vec::new();
    for test in results
        .flat_map(|it| it.users())
        .filter_map(Value::as_instruction)
    {
        if let Some(is_equal) = test
            .tests_equality()
            .filter(|_| test.operands()[1].as_integer() == Some(1))
        {
            let users = test.users().into_iter().filter_map(Value::as_instruction);
            let branches = users
                .filter(|it| it.opcode() == Opcode::LLVMBr)
                .map(Instruction::block);
            ways_in.extend(branches.map(|from| (from, from.successors()[usize::from(!is_equal)])));
        }
    }
    ways_in
}

/// With `-g`, clang's function for a construct only calls another that has its code. Returns that call.
pub fn debug_call(function: Function) -> Option<Call> {
    let is_it = |call: &Call| call.callee_name() == format!("{}_debug__", function.name());
    function.calls().into_iter().find(is_it)
}

/// The attribute of the runtime's functions.
pub const RUNTIME: &str = "lanework-runtime";

pub fn is_runtime(function: Function) -> bool {
    function.attributes().get(RUNTIME).is_some()
}

/// Has `call` go to the runtime's function `name`, which takes the same arguments.
pub fn redirect(call: Call, name: &str) {
    let (module, parts) = (call.function().module(), call.signature().parts());
    call.set_callee(module.declare(name, parts[0], &parts[1..]));
}

/// Returns the error that stops a build because the construct at `place` cannot be made right.
pub fn refusal(place: Instruction, problem: &str, way_round: &str) -> Error {
    let function = place.function();
    let place = match place.line() {
        Some((file, line)) => format!("{file}:{line}"),
        None => format!("{}, in {}", function.module().source(), function.name()),
    };
    anyhow!("{place}: {problem}. {way_round}")
}
