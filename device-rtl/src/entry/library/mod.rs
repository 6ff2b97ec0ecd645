//! What programs call by name, as they would a C library.

mod lanes;
mod memory;
