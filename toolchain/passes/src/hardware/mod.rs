//! Keeps programs clear of what a GPU cannot do, and of what its back end gets wrong.

use crate::Pass;

/// The runtime's functions of which these passes may add the first call.
pub const CALLED: &[&str] = &[];

/// Finds `lanework-hardware<NAME>`. `compile`, `link` and `last` are all that run at that point.
pub fn named(name: &str) -> Option<Pass> {
    match name {
        "compile" | "link" | "last" => Some(Pass::sure(|_| ())),
        _ => None,
    }
}
