//! OpenMP's exported symbols. Each converts its arguments and calls into the runtime.
//!
//! The compiler is the caller, and its contract is the safety rule of every `__kmpc` function.
//! The plugin learns a kernel's facts from the entries that it can reach. So one that needs state of
//! its own must be in `abi::facts::ENTRIES`.
//!
//! The thread id that most of them receive is ignored: the hardware knows it.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]
#![cfg_attr(
    not(feature = "checked"),
    expect(unused_variables, reason = "only the checked runtime reads locations")
)]

mod affinity;
mod allocators;
mod api;
mod dispatch;
mod error;
mod flang_constructs;
mod flang_critical;
mod flang_lanes;
mod flang_routines;
mod kernel;
mod lanes;
mod locks;
mod ompx;
mod parallel;
mod reduce;
mod settings;
mod shared_locals;
mod sync;
mod tasks;
mod workshare;
