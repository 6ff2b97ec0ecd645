//! What programs call by name, as they would a C library.

mod atomics;
mod complex;
mod cxx;
mod lanes;
mod memory;
mod output;
mod strings;
