//! The exported symbols of flang's library. Most of them also get a source file and a line.
//!
//! flang is the caller, and its contract is the safety rule of every function here.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]

mod arrays;
mod output;
mod scalars;

type Source = *const core::ffi::c_char;
