//! What a block remembers between calls.
//!
//! A kernel sets up and keeps only what its facts call for, so a plain loop has none of it.

pub mod controls;
pub mod member;

#[cfg(gpu)]
pub(crate) mod clock;
#[cfg(gpu)]
pub(crate) mod launch;
#[cfg(gpu)]
pub(crate) mod level;
#[cfg(gpu)]
pub(crate) mod nesting;
#[cfg(gpu)]
pub(crate) mod per_thread;
#[cfg(gpu)]
pub(crate) mod settings;
#[cfg(gpu)]
pub(crate) mod task;
#[cfg(gpu)]
pub(crate) mod team;
