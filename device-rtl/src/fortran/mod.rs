//! The part of flang's library that statements in a kernel need.

pub mod decimal;
pub mod editing;
pub mod format;
pub mod lines;
pub mod listing;
pub mod model;
pub mod number;
pub mod real;
pub mod strings;

#[cfg(gpu)]
mod allocation;
#[cfg(gpu)]
mod array;
#[cfg(gpu)]
mod assign;
#[cfg(gpu)]
mod derived;
#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod heap;
#[cfg(gpu)]
mod print;
#[cfg(gpu)]
mod rearrange;
#[cfg(gpu)]
mod reduce;
#[cfg(gpu)]
mod temporaries;
