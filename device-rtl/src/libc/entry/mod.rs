//! The exported symbols of C's and C++'s libraries.
//!
//! The safety rule of each function is its contract in the language's standard, or the compiler's.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]

mod atomics;
mod complex;
mod cxx;
mod format;
mod heap;
mod indirect;
mod output;
mod strings;
mod wide;
