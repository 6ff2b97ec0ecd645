//! Which features the program has been linked with.
//!
//! Some features change how a kernel runs from its start, before any call could tell. An entry
//! that is exported as `FEATURE:NAME` gets an archive member for that feature, which also sets the
//! flag. The linker takes the member only if the program calls the entry, and LTO folds the flag.
//! Without LTO, every flag is set.

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[allow(dead_code, reason = "not every GPU needs every flag")]
        pub fn $name() -> bool {
            #[unsafe(link_section = "lanework.global")]
            #[unsafe(export_name = concat!("__lanework_global_uses_", stringify!($name)))]
            static mut FLAG: u8 = 0;
            // SAFETY: nothing writes it.
            unsafe { FLAG != 0 }
        }
    )*};
}

features! {
    /// Threads wait for each other in the user's own code: locks, doacross loops, events, spinning.
    waiting
    /// The link asks that any two threads of a team can wait for each other, in every kernel.
    safesync
    cancellation
    tasks
    /// The program's own code can stop a kernel, as `assert` does.
    stops
    /// It can do so without a message.
    traps
}
