//! Explicit tasks. A team's threads share them, and run them while they wait.
//!
//! The structures live in the team's pool and start as zeros. A reference to one is `'static` in
//! name only: it holds until the structure goes back to the pool, which the counters decide.
//! Each field says who may touch it. "Locked" ones need the team's lock.
//!
//! Lanes in lockstep cannot deadlock here. A lane takes a task only to run it at once, and then
//! waits only for that task's descendants, none of which a stalled lane can have taken earlier.
//!
//! Each module uses only those before it here: `cells`, `options`, `split`, `lock`, `pool`,
//! `records`, `queue`, `board`, `depend`, `run`, `wait`, `implicit`, `graph`, `reduction`, `group`,
//! `life`, `taskloop`.

pub mod split;

#[cfg(gpu)]
mod board;
#[cfg(gpu)]
mod cells;
#[cfg(gpu)]
mod depend;
#[cfg(gpu)]
pub(crate) mod graph;
#[cfg(gpu)]
pub(crate) mod group;
#[cfg(gpu)]
mod implicit;
#[cfg(gpu)]
pub(crate) mod life;
#[cfg(gpu)]
mod lock;
#[cfg(gpu)]
mod options;
#[cfg(gpu)]
mod pool;
#[cfg(gpu)]
mod queue;
#[cfg(gpu)]
mod records;
#[cfg(gpu)]
pub(crate) mod reduction;
#[cfg(gpu)]
pub(crate) mod run;
#[cfg(gpu)]
pub(crate) mod taskloop;
#[cfg(gpu)]
pub(crate) mod wait;

#[cfg(gpu)]
pub(crate) use records::{Flags, Task, may_make_tasks};
