//! Shows OpenMPOpt that regions may nest inside a loop.
//!
//! It does not look into the body that flang passes to a loop's call, and would tell the runtime
//! that none do. So before such a loop, this adds an empty region that it cannot see through.

use crate::ir::{Builder, Call, Function, Module};
use crate::openmp::{Region, loop_body, reach};

/// How the names start of functions that are known to hold no region.
const LIBRARIES: [&str; 10] = [
    "llvm.",
    "__kmpc_",
    "__lanework_",
    "omp_",
    "lanework_",
    "_FortranA",
    "__nv_",
    "__ocml_",
    "__div",
    "__mul",
];

pub fn reveal(module: Module) {
    let calls = module.functions().into_iter().flat_map(Function::calls);
    for call in calls
        .filter(|&call| hides_nesting(call))
        .collect::<Vec<_>>()
    {
        let (number, none) = (|it| module.int(32).constant(it), module.pointer().zero());
        let arguments = [
            call.arguments()[0],
            number(0),
            // The `if` clause is true, and there is no `num_threads` or `proc_bind`.
            number(1),
            number(-1),
            number(-1),
            opaque_body(module).into(),
            none,
            none,
            module.int(64).zero(),
            number(0),
        ];
        Builder::before(*call).call_named(Region::START, module.void(), &arguments);
    }
}

fn hides_nesting(call: Call) -> bool {
    let is_outside_regions = call.callee_name().starts_with("__kmpc_distribute_static_");
    loop_body(call).is_some_and(|body| may_nest(body, 1 + u32::from(is_outside_regions)))
}

/// Returns true if `function` may start `depth` regions, one inside the other.
fn may_nest(function: Function, depth: u32) -> bool {
    reach(function).into_iter().any(|function| {
        if !function.is_defined() {
            let name = function.name();
            let is_known = LIBRARIES.iter().any(|start| name.starts_with(start));
            return !is_known && name != "malloc" && name != "free";
        }
        let mut bodies = Region::started_by(function)
            .into_iter()
            .filter_map(Region::body);
        bodies.any(|body| depth == 1 || may_nest(body, depth - 1))
    })
}

fn opaque_body(module: Module) -> Function {
    const NAME: &str = "lanework.opaque";
    module.function(NAME).unwrap_or_else(|| {
        let body = module.add_function(NAME, module.void().returned_from(&[module.pointer(); 2]));
        body.make_internal();
        let code = Builder::for_body(body);
        code.opaque_effect();
        code.return_nothing();
        body
    })
}
