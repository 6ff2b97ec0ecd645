//! What programs call by name, as they would a C library.

mod allocators;
mod atomics;
mod complex;
mod cxx;
mod lanes;
mod memory;
mod ompx;
mod output;
mod strings;
