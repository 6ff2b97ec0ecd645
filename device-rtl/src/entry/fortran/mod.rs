//! What only flang calls. Most of its library's functions also get a source file and a line.

mod arrays;
mod constructs;
mod external;
mod lanes;
mod output;
mod scalars;

type Source = *const core::ffi::c_char;
