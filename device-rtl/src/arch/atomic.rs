//! Relaxed atomics, and the fences that order them, at a chosen scope.
//!
//! Rust's atomics have system scope. The build narrows those in a function of the section
//! `lanework.block` or `lanework.device` to that scope, and then inlines the function.
//! Read-modify-writes carry no ordering of their own because LLVM 22 drops it on NVPTX.

use super::{Gpu, Hardware};

macro_rules! scope {
    ($(#[$doc:meta])* $name:ident, $section:literal, $is_wide:literal) => {
        $(#[$doc])*
        #[allow(dead_code, reason = "every scope offers every operation")]
        pub mod $name {
            use core::intrinsics::{self, AtomicOrdering::*};

            use super::{Gpu, Hardware};

            scope! { @in $section
                fn load<T: Copy>(at: *const T) -> T { intrinsics::atomic_load::<T, { Relaxed }>(at) }
                fn add<T: Copy>(at: *mut T, n: T) -> T { intrinsics::atomic_xadd::<T, T, { Relaxed }>(at, n) }
                fn max<T: Copy>(at: *mut T, n: T) -> T { intrinsics::atomic_umax::<T, { Relaxed }>(at, n) }
                fn swap<T: Copy>(at: *mut T, new: T) -> T { intrinsics::atomic_xchg::<T, { Relaxed }>(at, new) }
                fn swap_if<T: Copy>(at: *mut T, old: T, new: T) -> T { intrinsics::atomic_cxchg::<T, { Relaxed }, { Relaxed }>(at, old, new).0 }
                fn store<T: Copy>(at: *mut T, new: T) -> T { intrinsics::atomic_store::<T, { Relaxed }>(at, new); new }
                fn release_and_store<T: Copy>(at: *mut T, new: T) -> T {
                    if Hardware::HAS_RELEASING_STORE {
                        intrinsics::atomic_store::<T, { Release }>(at, new);
                        return new;
                    }
                    release();
                    swap(at, new);
                    new
                }
                fn and<T: Copy>(at: *mut T, n: T) -> T { intrinsics::atomic_and::<T, T, { Relaxed }>(at, n) }
                fn or<T: Copy>(at: *mut T, n: T) -> T { intrinsics::atomic_or::<T, T, { Relaxed }>(at, n) }
                fn xor<T: Copy>(at: *mut T, n: T) -> T { intrinsics::atomic_xor::<T, T, { Relaxed }>(at, n) }
            }
            scope! { @fences $section $is_wide acquire Acquire, release Release, fence SeqCst }
        }
    };
    (@in $section:literal $(fn $name:ident<T: Copy>($($parameter:ident: $type:ty),*) -> T $body:block)*) => {$(
        /// Returns the value that was there; but a store returns the new one.
        ///
        /// # Safety
        /// `at` points to an integer that only threads in this scope use, and only atomically.
        #[inline(never)]
        #[unsafe(link_section = $section)]
        pub unsafe fn $name<T: Copy>($($parameter: $type),*) -> T {
            // SAFETY: the caller's promise.
            unsafe { $body }
        }
    )*};
    (@fences $section:literal $is_wide:literal $($name:ident $ordering:ident),*) => {$(
        #[inline(never)]
        #[unsafe(link_section = $section)]
        pub fn $name() {
            let releases = !matches!($ordering, Acquire);
            if $is_wide && !releases {
                Hardware::complete_fence();
            }
            // SAFETY: a fence has no precondition.
            unsafe { intrinsics::atomic_fence::<{ $ordering }>() }
            if $is_wide && releases {
                Hardware::complete_fence();
            }
        }
    )*};
}

scope!(
    /// Among the threads of one block.
    block,
    "lanework.block",
    false
);
scope!(
    /// Among all threads of the GPU.
    device,
    "lanework.device",
    true
);
scope!(
    /// With the host too.
    system,
    "lanework.system",
    true
);
