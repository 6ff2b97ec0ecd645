//! The exported symbols of C's and C++'s libraries.
//!
//! The safety rule of each function is its contract in the language's standard, or the compiler's.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]
#![expect(non_snake_case, reason = "C++'s ABI chooses the names")]

mod atomics;
mod complex;
mod cxx;
mod heap;
mod output;
mod strings;
