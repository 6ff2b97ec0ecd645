//! Where the calls of a module go, whether the runtime or the user's code makes them.

use std::collections::HashSet;

use crate::ir::{Call, Function, Module};

/// What NVIDIA's driver provides. None of them keeps an address or calls back.
const DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub struct Calls {
    /// The definitions that a call through a pointer may go to.
    pub address_taken: Vec<Function>,
}

impl Calls {
    pub fn new(module: Module) -> Self {
        let is_taken = |it: &Function| {
            !it.is_kernel() && it.is_used() && it.users().len() > it.callers().len()
        };
        let address_taken = module.definitions().into_iter().filter(is_taken).collect();
        Self { address_taken }
    }

    /// Returns the definitions that `call` may go to.
    pub fn targets(&self, call: Call) -> Vec<Function> {
        match call.callee() {
            Some(callee) => Vec::from_iter(callee.is_defined().then_some(callee)),
            None if call.target().is_assembly() => Vec::new(),
            None => {
                let all = self.address_taken.iter().copied();
                all.filter(|it| it.content() == call.signature()).collect()
            }
        }
    }

    pub fn callees(&self, function: Function) -> Vec<Function> {
        let calls = function.calls().into_iter();
        calls.flat_map(|it| self.targets(it)).collect()
    }

    /// Returns `root`, and every definition that it may lead to.
    pub fn reach(&self, root: Function) -> Vec<Function> {
        let (mut found, mut seen, mut done) = (vec![root], HashSet::from([root]), 0);
        while let Some(&function) = found.get(done) {
            let callees = self.callees(function).into_iter();
            found.extend(callees.filter(|&it| seen.insert(it)));
            done += 1;
        }
        found
    }
}

/// Returns true for a call of a function in another file.
pub fn leaves_module(call: Call) -> bool {
    call.callee().is_some_and(|it| {
        !it.is_defined() && !it.is_intrinsic() && !DRIVER.contains(&it.name().as_str())
    })
}

/// Returns true for a function that another file may call.
pub fn is_entered_from_outside(function: Function) -> bool {
    !function.is_kernel() && !function.is_internal()
}
