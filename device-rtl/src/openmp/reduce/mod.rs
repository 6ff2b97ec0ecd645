//! Reductions. Each layer uses only those below it: warp, team, league.
//!
//! There values are combined in an order that depends on the grid alone, never on timing. Everything
//! is inlined, so that the callbacks become direct calls and the items stay in registers. `array`
//! and `turns` serve items that do not fit there.

pub mod tree;

#[cfg(gpu)]
pub(crate) mod array;
#[cfg(gpu)]
pub(crate) mod items;
#[cfg(gpu)]
pub(crate) mod league;
#[cfg(gpu)]
pub(crate) mod scan;
#[cfg(gpu)]
pub(crate) mod team;
#[cfg(gpu)]
pub(crate) mod turns;
#[cfg(gpu)]
pub(crate) mod warp;
