//! A loop with a static schedule, as clang emits it.

use device_rtl::abi::Static;

use crate::ir::Opcode::{LLVMAdd, LLVMLoad, LLVMStore};
use crate::ir::{Call, Function, Instruction, Module, Value};
use crate::origin::{accesses, readers};

/// A call of `__kmpc_distribute_static_init_*` or `__kmpc_for_static_init_*`.
#[derive(Clone, Copy)]
pub struct Init(pub Call);

impl Init {
    // The places of its arguments. Those from `IS_LAST` to `STRIDE` are addresses of slots.
    const SCHEDULE: usize = 2;
    pub const IS_LAST: usize = 3;
    pub const LOWER: usize = 4;
    pub const UPPER: usize = 5;
    pub const STRIDE: usize = 6;
    pub const CHUNK: usize = 8;

    pub fn argument(self, place: usize) -> Value {
        self.0.arguments()[place]
    }

    pub fn has_schedule(self, code: i32) -> bool {
        self.argument(Self::SCHEDULE).as_integer() == Some(code.into())
    }

    pub fn set_schedule(self, code: i32) {
        let code = self.argument(Self::SCHEDULE).ty().constant(code.into());
        self.0.set_operand(Self::SCHEDULE, code);
    }

    /// Returns the calls of the functions whose names have this start.
    pub fn all(module: Module, start: &str) -> Vec<Self> {
        let functions = module
            .functions()
            .into_iter()
            .filter(|it| it.name().starts_with(start));
        functions.flat_map(Function::callers).map(Self).collect()
    }

    /// Returns true for a `for` loop that is dealt to the threads one iteration at a time.
    pub fn deals_single_iterations(self) -> bool {
        self.has_schedule(Static::FOR_CHUNKS) && self.argument(Self::CHUNK).as_integer() == Some(1)
    }

    pub fn is_signed(self) -> bool {
        !self.0.callee_name().ends_with('u')
    }

    /// Returns true if anything depends on who has the last iteration.
    pub fn asks_for_last(self) -> bool {
        !accesses(self.argument(Self::IS_LAST)).0.is_empty()
    }

    /// Returns the store that copies the lower bound to the counter.
    pub fn start(self) -> Option<Instruction> {
        readers(self.argument(Self::LOWER))
            .into_iter()
            .find(|it| it.opcode() == LLVMStore)
    }

    /// Returns the slot that counts the iterations.
    pub fn counter(self) -> Option<Value> {
        Some(self.start()?.operands()[1])
    }

    /// Returns the start of the loop that a combined construct's region is, if it is a static one.
    pub fn of_region(body: Function) -> Option<Self> {
        let starts = ["__kmpc_for_static_init", "__kmpc_dispatch_init"];
        let is_start = |call: &Call| starts.iter().any(|it| call.callee_name().starts_with(it));
        let first = body.calls().into_iter().find(is_start)?;
        first
            .callee_name()
            .starts_with(starts[0])
            .then_some(Self(first))
    }
}

/// Keeps LLVM from unrolling the loop whose last block has `step`.
pub fn forbid_unrolling(step: Instruction) {
    step.block()
        .end()
        .add_loop_property("llvm.loop.unroll.disable");
}

/// Returns each store that adds something to `slot`, and what it adds.
pub fn increments(slot: Value) -> Vec<(Instruction, Value)> {
    let added = |store: Instruction| {
        let sum = store.operands()[0]
            .as_instruction()
            .filter(|it| it.opcode() == LLVMAdd)?;
        let old = sum.operands()[0]
            .as_instruction()
            .filter(|it| it.opcode() == LLVMLoad)?;
        (old.operands()[0] == slot).then(|| (store, sum.operands()[1]))
    };
    accesses(slot).1.into_iter().filter_map(added).collect()
}

/// Returns the comparisons that have the value in `slot` on their left.
pub fn tests(slot: Value) -> Vec<Instruction> {
    let starts_with_it = |test: &Instruction| {
        let left = test
            .predicate()
            .and_then(|_| test.operands()[0].as_instruction());
        left.is_some_and(|it| it.opcode() == LLVMLoad && it.operands()[0] == slot)
    };
    readers(slot).into_iter().filter(starts_with_it).collect()
}
