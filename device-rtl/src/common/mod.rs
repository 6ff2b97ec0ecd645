//! What OpenMP's, C's and Fortran's libraries all build on the hardware. It serves in any kernel,
//! whether or not that has set up OpenMP's state.

pub mod console;
pub mod peers;
pub mod turns;
