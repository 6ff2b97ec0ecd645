//! Adds to the runtime's IR what Rust cannot say.
//!
//! The source asks for most of it by putting an item in a section called `lanework.NAME`. The pass
//! that grants the request takes the item out of that section again.

pub mod arguments;
pub mod atomics;
pub mod calls;
pub mod functions;
pub mod statics;
pub mod summary;

use crate::ir::{Builder, Function, Symbol, Value};

/// Returns the `NAME` of the section `lanework.NAME`, if the symbol is in such a section.
fn request(symbol: Symbol) -> Option<String> {
    Some(symbol.section()?.strip_prefix("lanework.")?.to_owned())
}

/// Returns true for an item that the source has not given a name of its own choosing.
fn is_mangled(symbol: Symbol) -> bool {
    symbol.name().starts_with("_R")
}

/// Gives `function` a body that calls `callee` with its own parameters, cast if they are pointers
/// of another kind.
fn forward(function: Function, callee: Function) {
    let code = Builder::for_body(function);
    let pass = |(given, taken): (Value, Value)| match taken.ty().space() {
        Some(_) => code.cast_pointer(given, taken.ty()),
        None => given,
    };
    let arguments = function.parameters().into_iter().zip(callee.parameters());
    code.return_result(code.call(callee, &arguments.map(pass).collect::<Vec<_>>()));
}

/// Has a function that exists only to carry a request inlined everywhere.
fn dissolve(function: Function) {
    function.clear_section();
    function
        .attributes()
        .clear()
        .add("alwaysinline")
        .add("nounwind");
}
