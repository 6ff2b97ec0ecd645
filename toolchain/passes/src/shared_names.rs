//! Lets the simulator name a team's shared variables as the source does.
//!
//! ```text
//! %tile = call @__kmpc_alloc_shared(512)    =>    @tile.shared = ... %lanework.shared.tile
//! ```
//!
//! The link drops the names of values, so each compile notes them in an attribute. AMD's back end
//! makes all shared variables fields of one structure, where only a type keeps a name.

use crate::ir::{Call, Module, Vendor};
use crate::openmp::ALLOCATE_SHARED;

const SHARED: u32 = 3;
const ATTRIBUTE: &str = "lanework-name";
/// Follows the source's name in a symbol.
const NOTED: &str = ".noted";

/// Runs in each compile.
pub fn note(module: Module) {
    for call in module.calls_of(ALLOCATE_SHARED) {
        if !call.name().is_empty() && call.attributes().get(ATTRIBUTE).is_none() {
            call.attributes().set(ATTRIBUTE, &call.name());
        }
    }
}

/// Returns the start of the name for a variable that takes the place of `call`.
pub fn stem(call: Call) -> String {
    let noted = call.attributes().get(ATTRIBUTE);
    noted.map_or_else(|| call.name(), |name| name + NOTED)
}

/// Runs once the variables have their places.
pub fn keep(module: Module) {
    for variable in module.variables() {
        let symbol = variable.name();
        let is_static = variable.ty().space() == Some(SHARED) && variable.is_defined();
        if !is_static || symbol.contains(".shared") {
            continue;
        }
        let noted = || Some(symbol.split_once(NOTED)?.0.into());
        // The runtime's and the plugin's own variables are not the source's.
        let is_users = !symbol.starts_with("__") && !symbol.contains("_shared");
        let declared = || (is_users && !symbol.contains('.')).then(|| symbol.clone());
        let Some(name) = variable.source_name().or_else(noted).or_else(declared) else {
            continue;
        };
        if variable.is_internal() {
            variable.rename(&format!("{name}.shared"));
        }
        if module.vendor() == Some(Vendor::Amd) {
            variable.wrap_in_type(&format!("lanework.shared.{name}"));
        }
    }
}
