//! Runs the PTX that a cubin embeds, as the PTX manual describes it for sm_70 and later.
//!
//! Text goes through `syntax`, `link` and `decode` to become a [`Program`] of `code`, which `warp`
//! executes with the arithmetic of `alu`. An instruction that cannot be decoded stops the run only
//! when a thread reaches it.

mod alu;
mod code;
mod cubin;
mod decode;
mod flow;
mod heap;
mod kernel;
mod lines;
mod link;
mod printf;
mod program;
mod syntax;
mod types;
mod warp;

pub use cubin::{Cubin, image_length};
pub use heap::Heap;
pub use kernel::{Configuration, Entry};
pub use program::Program;
