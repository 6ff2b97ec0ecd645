//! On NVIDIA, opens the cycles in flang's descriptions of recursive types.
//!
//! PTX cannot give variables each other's addresses, and the back end crashes on
//!
//! ```text
//! node_type = { ..., &node_components }    node_components = [{ ..., &node_type }]
//! ```
//!
//! The second address becomes an odd number, which names an entry of a table that the runtime gets.

use std::collections::HashSet;

use crate::ir::Opcode::LLVMIntToPtr;
use crate::ir::{Builder, Module, Value, Variable, Vendor};

const TABLE: &str = "__lanework_global_RECURSIVE_TYPES";

struct Search {
    /// Only folds constants.
    code: Builder,
    module: Module,
    seen: HashSet<Variable>,
    open: Vec<Variable>,
    table: Vec<Variable>,
}

fn is_type(variable: Variable) -> bool {
    let name = variable.name();
    name.starts_with("_Q") && name.contains("XdtX")
}

pub fn open_cycles(module: Module) {
    let types = Vec::from_iter(module.variables().into_iter().filter(|&it| is_type(it)));
    let any_function = module.definitions().pop();
    let Some(function) = any_function.filter(|_| module.vendor() == Some(Vendor::Nvidia)) else {
        return;
    };
    let mut search = Search {
        code: Builder::before(function.first_instruction()),
        module,
        seen: HashSet::new(),
        open: Vec::new(),
        table: Vec::new(),
    };
    types.into_iter().for_each(|it| search.visit(it));

    // The link has dropped this unless the program has the runtime look at components.
    if let Some(place) = module.variable(TABLE).filter(|_| !search.table.is_empty()) {
        let layout = module.pointer().array(search.table.len() as u64);
        let entries = search.table.iter().enumerate();
        let all = entries.fold(layout.zero(), |all, (index, it)| {
            all.with_field(index, it.cast_to(module.pointer()))
        });
        let (table, start) = (module.add_variable(layout, 0), module.pointer());
        table.set_initializer(all);
        table.rename("recursive_types");
        table.make_internal();
        let new = module.add_variable(start, place.ty().space().unwrap_or(0));
        new.set_initializer(table.into());
        new.make_internal();
        module.unpin(*place);
        new.take_place_of(place);
    }
}

impl Search {
    fn visit(&mut self, variable: Variable) {
        if let Some(old) = variable.initializer()
            && self.seen.insert(variable)
        {
            self.open.push(variable);
            variable.set_initializer(self.rewrite(old));
            self.open.pop();
        }
    }

    fn rewrite(&mut self, mut constant: Value) -> Value {
        match constant.as_variable() {
            Some(variable) if self.open.contains(&variable) && is_type(variable) => {
                let number = 2 * self.table.len() as i64 + 1;
                self.table.push(variable);
                let number = self.module.int(64).constant(number);
                return self.code.cast(LLVMIntToPtr, number, constant.ty());
            }
            Some(variable) => self.visit(variable),
            None => {
                for (index, old) in constant.inner_constants().into_iter().enumerate() {
                    let new = self.rewrite(old);
                    if new != old && constant.field(index).is_some() {
                        constant = constant.with_field(index, new);
                    }
                }
            }
        }
        constant
    }
}
