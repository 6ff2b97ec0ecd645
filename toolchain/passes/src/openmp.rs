//! The calls that clang and flang make for OpenMP's constructs, as several passes need them.

use std::collections::HashSet;

use anyhow::{Error, anyhow};

use crate::ir::{Call, Function, Instruction, Module, Value, Variable};

pub const TEAMS_REDUCE: &str = "__kmpc_nvptx_teams_reduce_nowait_v2";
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
    UsesWorkerLoop = 0,
    Mode = 2,
    MostThreads = 4,
}

impl Kernel {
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
    pub const BODY: usize = 5;
    pub const WRAPPER: usize = 6;
    pub const LIST: usize = 7;
    pub const FLAGS: usize = 9;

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
