//! Whether every thread may run a kernel's sequential code, each on its own copy of the locals.
//!
//! flang marks a kernel as SPMD whatever stands beside its one loop, and guards nothing.

use std::collections::HashMap;

use crate::ir::{Call, Function, Module, split_list, value};
use crate::loops::{self, PARALLEL, REGION};

/// How the names start of functions that all threads may call in place of one.
const REPEATABLE: &str = "@llvm. @lanework.nint @omp_get_ @__nv_ @__ocml_ @_FortranAFPow @_FortranAMod \
    @__kmpc_target_ @__kmpc_global_thread_num @__kmpc_push_";

/// A field of a local variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    variable: usize,
    /// None if it is not known.
    field: Option<u32>,
    /// The variable is the sequential code's, and so all of a region's threads mean the same one.
    is_shared: bool,
}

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
    pub fn of(module: &Module, kernel: &Function) -> Self {
        let mut effects = Self::default();
        effects.follow(module, kernel, &[], false);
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

    fn follow(
        &mut self,
        module: &Module,
        function: &Function,
        given: &[Option<Place>],
        in_region: bool,
    ) {
        let given = function.parameters().zip(given);
        let mut places: HashMap<_, _> = given.filter_map(|(name, &it)| Some((name, it?))).collect();
        for line in &function.body {
            let place = |operand: &str| places.get(value(operand)).copied();
            if let Some(call) = Call::parse(line) {
                let arguments: Vec<_> = call.arguments.iter().map(|it| place(it)).collect();
                self.call(module, &call, &arguments, in_region);
                continue;
            }
            let line = line.trim_start();
            let (result, instruction) = line.split_once(" = ").unwrap_or(("", line));
            let (operation, operands) = instruction.split_once(' ').unwrap_or_default();
            let found = match (operation, &split_list(operands).0[..]) {
                ("alloca", _) => {
                    self.variables += 1;
                    Some(Place {
                        variable: self.variables,
                        field: Some(0),
                        is_shared: !in_region,
                    })
                }
                ("addrspacecast", [cast, ..]) => cast.split(" to ").next().and_then(place),
                ("getelementptr", [_, base, indices @ ..]) => place(base).map(|base| {
                    let mut indices = indices.iter().map(|index| value(index).parse().ok());
                    let is_field = base.field == Some(0) && indices.next() == Some(Some(0));
                    let field = indices.next().unwrap_or(Some(0)).filter(|_| is_field);
                    Place { field, ..base }
                }),
                ("load", [_, from, ..]) => {
                    place(from).and_then(|it| self.addresses_in.get(&it).copied())
                }
                ("store", [what, to, ..]) if !what.starts_with("atomic ") => {
                    self.write(place(to), in_region);
                    match (place(to).filter(|to| to.field.is_some()), place(what)) {
                        (Some(to), Some(what)) => self.addresses_in.insert(to, what),
                        (Some(to), None) => self.addresses_in.remove(&to),
                        (None, _) => None,
                    };
                    None
                }
                ("store" | "atomicrmw" | "cmpxchg", _) => {
                    let mut named = operands.split([' ', ',']).filter_map(place);
                    self.is_visible |= !in_region;
                    self.region_synchronizes |= named.any(|place| place.is_shared);
                    self.region_writes_shared |= self.region_synchronizes;
                    None
                }
                _ => None,
            };
            places.extend(found.map(|found| (result, found)));
        }
    }

    fn call(&mut self, module: &Module, call: &Call, arguments: &[Option<Place>], in_region: bool) {
        let argument = |index: usize| arguments.get(index).copied().flatten();
        let (callee, given, in_region) = match call.callee {
            PARALLEL => {
                let record = argument(REGION + 2).and_then(|list| self.addresses_in.get(&list));
                (call.value(REGION), vec![None, None, record.copied()], true)
            }
            _ if let Some(body) = loops::body(call) => (body, vec![None, argument(2)], in_region),
            outlined if outlined.contains("..omp_par") => (outlined, arguments.to_vec(), in_region),
            copy if copy.starts_with("@llvm.mem") => return self.write(argument(0), in_region),
            other => {
                let is_repeatable = REPEATABLE.split(' ').any(|start| other.starts_with(start));
                self.is_visible |= !in_region && !is_repeatable;
                let waits = ["critical", "ordered", "_lock", "@__atomic"];
                self.region_synchronizes |= waits.iter().any(|word| other.contains(word));
                return;
            }
        };
        if let Some(function) = module.function(callee) {
            self.follow(module, function, &given, in_region);
        }
    }
}
