//! What the host's OpenMP libraries know and do not tell a driver: the variables that its buffers
//! hold, and which of its launches the program has left unordered.

mod names;
mod tasks;
mod tool;

pub use names::buffer_layout;
pub use tool::origin;
