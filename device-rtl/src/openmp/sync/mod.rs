//! How threads wait for each other.

mod barrier;
pub mod broadcast;
pub mod cancel;
pub mod counted;
pub mod lock;
pub mod lockstep;

pub use barrier::{barrier, end_region, init, team_barrier};
