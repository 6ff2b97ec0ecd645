//! The part of flang's library that everyday statements in a kernel need.

pub mod decimal;
pub mod listing;
pub mod real;

#[cfg(gpu)]
mod array;
#[cfg(gpu)]
mod assign;
#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod heap;
#[cfg(gpu)]
mod print;
