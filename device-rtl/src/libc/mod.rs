//! The functions of C's and C++'s libraries that code in a kernel calls.

pub mod complex;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod once;
#[cfg(gpu)]
mod sized;
#[cfg(gpu)]
mod wide_atomic;
