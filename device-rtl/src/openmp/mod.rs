//! OpenMP's constructs and routines.
//!
//! `entry` calls the features: `kernel`, `parallel`, `task`, `reduce` and `workshare`. Those stand
//! on `sync`, `memory` and `state`.

pub mod affinity;
pub mod memory;
pub mod reduce;
pub mod state;
pub mod task;
pub mod workshare;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod kernel;
#[cfg(gpu)]
mod parallel;
#[cfg(gpu)]
pub(crate) mod sync;
