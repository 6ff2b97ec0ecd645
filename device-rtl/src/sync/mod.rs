//! How threads wait for each other.

mod barrier;
pub mod lock;

pub use barrier::{barrier, before_guard, init, team_barrier};
