//! Shared statics with an entry for each thread.

/// No block is larger than this unless its kernel asks.
pub const USUAL_THREADS: usize = 256;

/// Declares functions that return the entry of a thread, in a block of at most so many.
///
/// The entries past `USUAL_THREADS` are a static of their own, which most kernels then drop.
macro_rules! per_thread {
    ($($(#[$doc:meta])* fn $name:ident() -> $type:ty = $low:ident, $high:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name(thread: u32, most_threads: u32) -> &'static $crate::arch::Shared<$type> {
            use $crate::state::per_thread::USUAL_THREADS;
            $crate::arch::shared! {
                static $low: [$type; USUAL_THREADS];
                static $high: [$type; $crate::abi::MAX_THREADS - USUAL_THREADS];
            }
            let usual = USUAL_THREADS as u32;
            // SAFETY: together the two have an entry for every thread.
            unsafe {
                if most_threads <= usual || thread < usual {
                    $low.at(thread)
                } else {
                    $high.at(thread - usual)
                }
            }
        }
    )*};
}

pub(crate) use per_thread;
