//! What a block remembers between calls.
//!
//! OpenMPOpt folds the loads of a shared variable, and then drops it, if a kernel stores only one
//! value in it, or only zeros in an array. The state is laid out so that both hold in a kernel
//! whose regions are flat and take the whole block. That is why each field is its own static.
//!
//! The folding ignores which thread made the store. If a scalar's only store has a value that the
//! reader has computed too, the reader gets its own result. So a value that differs between
//! threads must go through an array with a variable index, or be told by storing constants.

pub mod controls;
pub mod member;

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
