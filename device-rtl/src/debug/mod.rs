//! What the checked runtime adds: records for a debugger, checks, and a trace.
//!
//! The rest of the runtime calls this only inside `checked!` and `in_state!`, and from
//! `console::fail`. Its functions are not inlined, so that a debugger never finds a record that the
//! optimizer has put off writing.

pub mod located;

#[cfg(gpu)]
pub(crate) mod block;
#[cfg(gpu)]
mod breakpoints;
#[cfg(gpu)]
pub(crate) mod checks;
#[cfg(gpu)]
mod memory;
#[cfg(gpu)]
pub(crate) mod region;
#[cfg(gpu)]
pub(crate) mod report;
#[cfg(gpu)]
pub(crate) mod task;
#[cfg(gpu)]
pub(crate) mod thread;
