//! Reductions. Each layer uses only those below it: warp, team, league.
//!
//! Values are combined in an order that depends on the grid alone, never on timing. Everything is
//! inlined, so that the compiler's callbacks become direct calls and the items stay in registers.

pub mod tree;

#[cfg(gpu)]
pub(crate) mod league;
#[cfg(gpu)]
pub(crate) mod team;
#[cfg(gpu)]
pub(crate) mod warp;
