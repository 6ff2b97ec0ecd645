//! The functions of C's and C++'s libraries that code in a kernel calls.

pub mod analytic;
pub mod complex;
pub mod digits;
pub mod format;
pub mod math;
pub mod wide;

#[cfg(gpu)]
mod entry;
#[cfg(gpu)]
mod once;
#[cfg(gpu)]
mod sized;
#[cfg(gpu)]
mod wide_atomic;
