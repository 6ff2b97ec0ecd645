//! Executes AMD GPU machine code for gfx90a and gfx1100 on the simulator's core.
//!
//! An [`Image`] is a loaded code object. `llvm-objdump` turns its code into text, `decode` turns
//! that into instructions once, and `execute` runs them a warp at a time with the `exec` masks that
//! the code itself computes. `ordering` recovers the memory model's fences from waits and cache
//! invalidations.
//!
//! This crate follows the ISA manuals, and must know nothing of the OpenMP runtime.

mod alu;
mod decode;
mod definedness;
mod execute;
mod gpu;
mod image;
mod ordering;
mod registers;
mod stack;
mod syntax;
mod tool;

pub use gpu::Gpu;
pub use image::{
    Descriptor, Dispatch, Image, MAX_SHARED_BYTES, Symbol, disassemble, disassemble_distinct,
};

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        ..Default::default()
    }
}
