//! What the bundle sets for its programs.

/// Bytes of stack for each thread.
pub(crate) const STACK_SIZE: &str = "16384";
