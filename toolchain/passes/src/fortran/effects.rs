//! Whether every thread may run a kernel's sequential code, each on its own copy of the locals.

use std::collections::HashMap;

use super::is_outlined;
use crate::ir::Opcode::*;
use crate::ir::{Call, Function, Instruction, Value};
use crate::openmp::{Region, loop_body};

/// How the names start of functions that all threads may call in place of one.
const REPEATABLE: [&str; 9] = [
    "llvm.",
    "omp_get_",
    "__nv_",
    "__ocml_",
    "_FortranAFPow",
    "_FortranAMod",
    "__kmpc_target_",
    "__kmpc_global_thread_num",
    "__kmpc_push_",
];

/// What the names hold of functions through which threads wait for each other.
const SYNCHRONIZING: [&str; 4] = ["critical", "ordered", "_lock", "__atomic"];

/// A field of a local variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    variable: usize,
    /// None if it is not known.
    field: Option<i64>,
    /// The variable is the sequential code's, and so all of a region's threads mean the same one.
    is_shared: bool,
}

/// The places that one function's values point to.
type Places = HashMap<Value, Place>;

/// Follows the addresses of locals through the records in which flang passes them on.
#[derive(Default)]
pub struct Effects {
    variables: usize,
    addresses_in: HashMap<Place, Place>,
    /// The sequential code may write something other than its locals.
    is_visible: bool,
    region_writes_shared: bool,
    region_synchronizes: bool,
}

impl Effects {
    pub fn of(kernel: Function) -> Self {
        let mut effects = Self::default();
        effects.follow(kernel, &[], false);
        effects
    }

    /// `repeats` says that the region is in a loop, so that one run can read what another wrote.
    pub fn allow_spmd(&self, repeats: bool) -> bool {
        !(self.is_visible || self.region_writes_shared && (repeats || self.region_synchronizes))
    }

    fn write(&mut self, to: Option<Place>, in_region: bool) {
        self.is_visible |= !in_region && to.is_none();
        self.region_writes_shared |= in_region && to.is_some_and(|place| place.is_shared);
    }

    fn follow(&mut self, function: Function, given: &[Option<Place>], in_region: bool) {
        let given = function.parameters().into_iter().zip(given);
        let mut places: Places = given
            .filter_map(|(value, &it)| Some((value, it?)))
            .collect();
        for instruction in function.instructions() {
            let operands = instruction.operands();
            let pointees: Vec<_> = operands.iter().map(|it| places.get(it).copied()).collect();
            match instruction.as_call() {
                Some(call) => self.call(call, &pointees, in_region),
                None => {
                    let result = self.step(instruction, &pointees, in_region);
                    places.extend(result.map(|place| (*instruction, place)));
                }
            }
        }
    }

    /// Returns the place that the result points to, given those of the operands.
    fn step(
        &mut self,
        instruction: Instruction,
        operands: &[Option<Place>],
        in_region: bool,
    ) -> Option<Place> {
        match (instruction.opcode(), operands) {
            (LLVMAlloca, _) => {
                self.variables += 1;
                Some(Place {
                    variable: self.variables,
                    field: Some(0),
                    is_shared: !in_region,
                })
            }
            (LLVMAddrSpaceCast, &[from]) => from,
            (LLVMGetElementPtr, &[Some(base), ..]) => {
                let mut indices = instruction
                    .operands()
                    .into_iter()
                    .skip(1)
                    .map(Value::as_integer);
                let is_field = base.field == Some(0) && indices.next() == Some(Some(0));
                let field = indices.next().unwrap_or(Some(0)).filter(|_| is_field);
                Some(Place { field, ..base })
            }
            (LLVMLoad, [Some(from)]) => self.addresses_in.get(from).copied(),
            (LLVMStore, &[what, to]) if !instruction.is_atomic() => {
                self.write(to, in_region);
                let to = to.filter(|to| to.field.is_some())?;
                match what {
                    Some(what) => self.addresses_in.insert(to, what),
                    None => self.addresses_in.remove(&to),
                };
                None
            }
            (LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg, _) => {
                self.is_visible |= !in_region;
                self.region_synchronizes |= operands.iter().flatten().any(|place| place.is_shared);
                self.region_writes_shared |= self.region_synchronizes;
                None
            }
            _ => None,
        }
    }

    fn call(&mut self, call: Call, arguments: &[Option<Place>], in_region: bool) {
        let name = call.callee_name();
        if let Some(body) = Region::of(call).and_then(Region::body) {
            let record = arguments[Region::LIST].and_then(|list| self.addresses_in.get(&list));
            self.follow(body, &[None, None, record.copied()], true);
        } else if let Some(body) = loop_body(call) {
            self.follow(body, &[None, arguments[2]], in_region);
        } else if let Some(outlined) = call.callee().filter(|&it| is_outlined(it)) {
            self.follow(outlined, arguments, in_region);
        } else if name.starts_with("llvm.mem") {
            self.write(arguments[0], in_region);
        } else {
            let is_repeatable = REPEATABLE.iter().any(|start| name.starts_with(start));
            self.is_visible |= !in_region && !is_repeatable;
            self.region_synchronizes |= SYNCHRONIZING.iter().any(|word| name.contains(word));
        }
    }
}
