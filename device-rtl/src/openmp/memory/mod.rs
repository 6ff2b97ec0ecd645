//! Memory that other threads can reach, which a thread's own stack is not.

pub mod bitmap;
pub mod stack_slice;
pub mod traits;

#[cfg(gpu)]
pub(crate) mod aligned;
#[cfg(gpu)]
pub(crate) mod allocator;
#[cfg(gpu)]
mod arena;
#[cfg(gpu)]
mod block;
#[cfg(gpu)]
pub(crate) mod default_allocator;
#[cfg(gpu)]
pub(crate) mod heap;
#[cfg(gpu)]
mod pool;
#[cfg(gpu)]
pub(crate) mod shared_stack;
#[cfg(gpu)]
mod start;
#[cfg(gpu)]
pub(crate) mod threadprivate;

#[cfg(gpu)]
use block::{Granule, granules_for};
#[cfg(gpu)]
pub(crate) use {
    block::{free, malloc, zeroed},
    stack_slice::GRANULE,
    start::{init, init_block},
};
