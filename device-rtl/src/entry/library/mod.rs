//! What programs call by name, as they would a C library.

pub mod allocators;
mod atomics;
mod complex;
mod cxx;
pub mod lanes;
mod memory;
mod ompx;
mod output;
mod strings;
