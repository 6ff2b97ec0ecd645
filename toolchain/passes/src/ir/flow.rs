//! How control flows through a function.
