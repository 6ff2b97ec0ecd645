//! Shared statics with an entry for each thread.

/// No block is larger than this unless its kernel asks.
pub const USUAL_THREADS: usize = 256;

/// As `arch::Shared`. A reference would make LLVM note that it is not null, and the note would
/// keep an unused static alive.
pub struct Entry<T>(pub *mut T);

impl<T> Entry<T> {
    /// # Safety
    /// A write happened before this, and none is concurrent.
    pub unsafe fn get(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.read() }
    }

    /// # Safety
    /// No other access is concurrent.
    pub unsafe fn set(&self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.0.write(value) }
    }
}

/// Declares functions that return the calling thread's entry.
///
/// The entries past `USUAL_THREADS` are a static of their own, which most kernels then drop.
macro_rules! per_thread {
    ($($(#[$doc:meta])* fn $name:ident() -> $type:ty = $low:ident, $high:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name() -> $crate::openmp::state::per_thread::Entry<$type> {
            use $crate::openmp::state::per_thread::{Entry, USUAL_THREADS};
            $crate::arch::shared! {
                static $low: [$type; USUAL_THREADS];
                static $high: [$type; $crate::abi::MAX_THREADS - USUAL_THREADS];
            }
            let thread = <$crate::arch::Hardware as $crate::arch::Gpu>::thread() as usize;
            let most_threads = $crate::arch::facts::all().most_threads();
            Entry(if most_threads as usize <= USUAL_THREADS || thread < USUAL_THREADS {
                $low.as_ptr().cast::<$type>().wrapping_add(thread)
            } else {
                $high.as_ptr().cast::<$type>().wrapping_add(thread - USUAL_THREADS)
            })
        }
    )*};
}

pub(crate) use per_thread;
