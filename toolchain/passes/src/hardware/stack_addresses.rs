//! Which values may be an address on the thread's stack.
//!
//! Such an address means nothing once its kernel has ended, so each kernel is followed alone. The
//! order of instructions is ignored, and memory has only two parts: the stack and the rest.

use std::collections::HashSet;

use super::calls::{Calls, leaves_module};
use crate::ir::Opcode::*;
use crate::ir::{Call, Function, Instruction, Type, Value};

/// Where such addresses have been stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stored {
    Nowhere,
    OnStack,
    Anywhere,
}

pub struct StackAddresses {
    values: HashSet<Value>,
    /// The functions that may return one.
    returning: HashSet<Function>,
    stored: Stored,
}

impl StackAddresses {
    /// Follows `functions`, which are all that their first leads to. If that `is_open`, its caller
    /// is unknown.
    pub fn new(calls: &Calls, functions: &[Function], is_open: bool) -> Self {
        let mut found = Self {
            values: functions
                .iter()
                .flat_map(|it| it.copied_parameters())
                .collect(),
            returning: HashSet::new(),
            stored: Stored::Nowhere,
        };
        if is_open {
            found.values.extend(functions[0].parameters());
            found.stored = Stored::Anywhere;
        }
        let code: Vec<_> = functions.iter().flat_map(|it| it.instructions()).collect();
        let progress = |it: &Self| (it.values.len(), it.returning.len(), it.stored);
        loop {
            let before = progress(&found);
            for &instruction in &code {
                if found.follow(calls, instruction) && can_hold(instruction.ty()) {
                    found.values.insert(*instruction);
                }
            }
            if progress(&found) == before {
                return found;
            }
        }
    }

    pub fn has(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    /// Notes where `instruction` puts such an address. Returns true if its result may be one.
    fn follow(&mut self, calls: &Calls, instruction: Instruction) -> bool {
        let operands = instruction.operands();
        if let Some(address) = instruction.accessed() {
            let written = match instruction.opcode() {
                LLVMLoad => None,
                LLVMStore => operands.first(),
                _ => operands.last(),
            };
            if written.is_some_and(|&it| self.has(it)) {
                self.store_at(address);
            }
            return self.is_stored_at(address);
        }
        if let Some(call) = instruction.as_call() {
            return self.follow_call(calls, call);
        }
        let takes_one = operands.iter().any(|&it| self.has(it));
        match instruction.opcode() {
            LLVMAlloca | LLVMVAArg => true,
            LLVMGetElementPtr => self.has(operands[0]),
            LLVMRet if takes_one => {
                self.returning.insert(instruction.function());
                false
            }
            _ => takes_one,
        }
    }

    fn follow_call(&mut self, calls: &Calls, call: Call) -> bool {
        let (name, arguments, targets) =
            (call.callee_name(), call.arguments(), calls.targets(call));
        if leaves_module(call)
            || targets.is_empty() && name.is_empty() && !call.target().is_assembly()
        {
            self.stored = Stored::Anywhere;
            return true;
        }
        let copies = name.starts_with("llvm.memcpy") || name.starts_with("llvm.memmove");
        if copies && self.is_stored_at(arguments[1]) {
            self.store_at(arguments[0]);
        }
        for target in &targets {
            let parameters = target.parameters();
            for (place, &argument) in arguments.iter().enumerate() {
                match parameters.get(place) {
                    _ if !self.has(argument) => {}
                    Some(&parameter) => _ = self.values.insert(parameter),
                    None => self.stored = Stored::Anywhere,
                }
            }
        }
        match targets.is_empty() {
            true => arguments.iter().any(|&it| self.has(it)),
            false => targets.iter().any(|it| self.returning.contains(it)),
        }
    }

    fn store_at(&mut self, address: Value) {
        self.stored = self.stored.max(match is_surely_on_stack(address) {
            true => Stored::OnStack,
            false => Stored::Anywhere,
        });
    }

    fn is_stored_at(&self, address: Value) -> bool {
        self.stored == Stored::Anywhere || self.stored == Stored::OnStack && self.has(address)
    }
}

fn can_hold(content: Type) -> bool {
    const STACK_SPACE: u32 = 5;
    match (content.space(), content.bits()) {
        (Some(space), _) => space == 0 || space == STACK_SPACE,
        (_, Some(bits)) => bits >= 64,
        _ => !content.is_void() && !content.is_real(),
    }
}

/// Returns what `address` may be derived from, within its function.
pub fn origins(address: Value) -> Vec<Value> {
    let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), vec![address]);
    while let Some(value) = open.pop() {
        let base = value.base().0;
        match base.as_instruction() {
            _ if !seen.insert(base) => {}
            Some(choice) if choice.opcode() == LLVMPHI => open.extend(choice.operands()),
            Some(choice) if choice.opcode() == LLVMSelect => open.extend(&choice.operands()[1..]),
            _ => found.push(base),
        }
    }
    found
}

pub fn is_surely_on_stack(address: Value) -> bool {
    let is_local = |it: &Value| {
        it.as_instruction()
            .is_some_and(|it| it.allocation().is_some())
    };
    origins(address).iter().all(is_local)
}
