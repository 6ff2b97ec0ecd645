//! The exported symbols of flang's library. Most of them also get a source file and a line.
//!
//! flang is the caller, and its contract is the safety rule of every function here.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "the module gives the one rule"
)]

/// Exports functions, each of whose bodies is one unsafe block.
macro_rules! entries {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, reason = "some bodies are safe")]
        pub unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
            unsafe { $body }
        }
    )*};
}

mod arrays;
mod loops;
mod objects;
mod output;
mod reductions;
mod scalars;
mod strings;

type Source = *const core::ffi::c_char;
